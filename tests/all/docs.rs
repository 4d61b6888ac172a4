//! Runs the examples in the README and under `docs/`, and follows their links.
//!
//! A `relish` block is a script that must succeed, and an `output` block right after it is its standard output.
//! `relish continued` goes on in the scope of the page's earlier blocks. `relish fails` must exit with a status other
//! than 0, and an `error` block after it is its standard error. Each runs as `example.rel`, and a word such as
//! `--search=dfs` after `relish` is passed as a flag.

use std::path::{Path, PathBuf};

use crate::support::{binary, files_under, finish, folder, root, same_answers};

pub struct Block {
    pub line: usize,
    /// The words after the opening fence.
    pub tags: Vec<String>,
    pub text: String,
}

impl Block {
    pub fn is(&self, tag: &str) -> bool {
        self.tags.iter().any(|each| each == tag)
    }
}

pub fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&root().join("docs"), "md");
    pages.extend(Some(root().join("README.md")).filter(|readme| readme.exists()));
    pages
}

pub fn blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((opening, line)) = lines.next() {
        let Some(tags) = opening.trim_start().strip_prefix("```") else { continue };
        let indent = &opening[..opening.len() - opening.trim_start().len()];
        let body = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let text = body.map(|text| format!("{}\n", text.strip_prefix(indent).unwrap_or(text))).collect();
        blocks.push(Block { line, tags: tags.split_whitespace().map(str::to_owned).collect(), text });
    }
    blocks
}

/// Runs one example after the scripts in `earlier`.
fn run(example: &Block, earlier: &[&str], following: &[Block]) -> Result<(), String> {
    // The earlier blocks are imported, which gives their names without running their queries again.
    let mut files = vec![("example.rel".to_owned(), example.text.clone())];
    let mut imports = String::new();
    for (number, text) in earlier.iter().enumerate() {
        files.push((format!("{number}.rel"), format!("{imports}{text}")));
        imports = format!("import \"{number}.rel\"\n");
    }
    files.push(("earlier.rel".to_owned(), imports));
    let folder = folder(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    #[cfg(unix)]
    for shared in ["examples", "benches"] {
        std::os::unix::fs::symlink(root().join(shared), folder.path().join(shared)).unwrap();
    }
    let flags = example.tags.iter().filter(|tag| tag.starts_with("--"));
    let output = finish(binary().current_dir(&folder).args(flags).args(["earlier.rel", "example.rel"]), "");

    if example.is("fails") == (output.status == 0) {
        return Err(format!("exit status {}\n{}{}", output.status, output.stdout, output.stderr));
    }
    let trimmed = |text: &str| text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    for expected in following.iter().take_while(|block| block.is("output") || block.is("error")) {
        if expected.is("output") {
            same_answers(&expected.text.lines().collect::<Vec<_>>(), &output.stdout)?;
        } else if trimmed(&expected.text) != trimmed(&output.stderr) {
            return Err(format!("expected:\n{}got:\n{}", expected.text, output.stderr));
        }
    }
    Ok(())
}

#[test]
fn every_example_runs_as_shown() {
    let (mut examples, mut failures) = (0, Vec::new());
    for page in pages() {
        let blocks = blocks(&std::fs::read_to_string(&page).unwrap());
        let mut earlier = Vec::new();
        for (at, example) in blocks.iter().enumerate().filter(|(_, block)| block.is("relish")) {
            let scope = if example.is("continued") { earlier.as_slice() } else { &[] };
            if let Err(why) = run(example, scope, &blocks[at + 1..]) {
                failures.push(format!("{}:{}: {why}", page.display(), example.line));
            }
            if !example.is("fails") {
                earlier.push(example.text.as_str());
            }
            examples += 1;
        }
    }
    assert!(examples > 0);
    assert!(failures.is_empty(), "{} of {examples} examples failed\n\n{}", failures.len(), failures.join("\n\n"));
}

/// The lines of a page that are not in a code block.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```").step_by(2).flat_map(str::lines)
}

/// What a link writes after `#` to name a heading.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').map_or((link, None), |(file, heading)| (file, Some(heading)));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let Some(heading) = heading else { return target.exists() };
    let text = std::fs::read_to_string(target).unwrap_or_default();
    prose(&text).any(|line| line.starts_with('#') && anchor(line) == heading)
}

#[test]
fn every_relative_link_resolves() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages().into_iter().chain([root().join("examples/README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = prose(&text).flat_map(|line| line.split("](").skip(1)).filter_map(|rest| rest.split_once(')'));
        for (link, _) in targets.filter(|(link, _)| !link.contains("://")) {
            links += 1;
            broken.extend((!resolves(&page, link)).then(|| format!("{}: {link}", page.display())));
        }
    }
    assert!(links > 0);
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_command_line_page_lists_every_subcommand() {
    let page = std::fs::read_to_string(root().join("docs/command-line.md")).unwrap();
    let help = finish(binary().arg("--help"), "").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(names.contains(&"learn"), "{help}");
    for name in names.into_iter().filter(|name| !["", "help"].contains(name)) {
        assert!(page.contains(&format!("| `relish {name}")), "`{name}` is not listed");
    }
}
