//! The search tree as a Graphviz graph, with a cluster for each query.

use textwrap::Options;
use textwrap::WordSplitter::NoHyphenation;

use super::{Tree, ways_of};
use crate::explain::scene::{Kind, PLAIN};

const LINE_WIDTH: usize = 36;

pub fn render(trees: &[Tree]) -> String {
    let mut lines = vec![
        "digraph search {".to_owned(),
        "  graph [ordering=out, labelloc=t, fontname=monospace];".to_owned(),
        "  node [shape=box, style=\"rounded,filled\", fontname=monospace, fontsize=11];".to_owned(),
        "  edge [fontname=monospace, fontsize=10];".to_owned(),
    ];
    for (query, tree) in trees.iter().enumerate() {
        lines.push(format!("  subgraph cluster_{query} {{"));
        lines.push(format!("    label=\"{}\\n{}\";", escaped(&tree.title), escaped(&tree.closing_line)));
        for (number, step) in tree.steps.iter().enumerate() {
            let (scene, name) = (&step.shown.scene, format!("q{query}_{}", number + 1));
            let colour = match scene.kind {
                Kind::Fork(_) | Kind::Halted => "white",
                Kind::Answer => "#d3f2d9",
                Kind::Failure => "#fbdcdc",
                Kind::Undecided => "#fdf0c5",
            };
            let label = wrapped(&format!("{}. {}", number + 1, scene.ending(PLAIN)));
            lines.push(format!("    {name} [label=\"{label}\", fillcolor=\"{colour}\"];"));
            for (index, way) in ways_of(&step.shown).enumerate() {
                let (child, label) = match way {
                    Ok(child) => (format!("q{query}_{}", child + 1), tree.steps[child].shown.scene.label.clone()),
                    Err(label) => {
                        lines.push(format!("    {name}_{index} [label=\"open\", style=\"rounded,dashed\"];"));
                        (format!("{name}_{index}"), label)
                    }
                };
                lines.push(format!("    {name} -> {child} [label=\" {}\"];", wrapped(&label)));
            }
        }
        lines.push("  }".to_owned());
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz reads backslashes and HTML entities in a label.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

fn wrapped(text: &str) -> String {
    let options = Options::new(LINE_WIDTH).break_words(false).word_splitter(NoHyphenation);
    escaped(&textwrap::fill(text, options)).replace('\n', "\\n")
}
