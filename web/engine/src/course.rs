//! Courses and learners' folders, as the page needs them.

use std::path::Path;
use std::sync::Arc;

use relish::course::{Course, Exercise, Workspace};
use relish::{Error, World, text};
use serde_json::{Value, json};

/// A teacher's course, or else the built-in one.
pub fn read(world: &Arc<dyn World>, folder: Option<&Path>) -> Result<Course, Error> {
    folder.map_or_else(|| Ok(Course::built_in(world)), |folder| Course::read(world, folder))
}

pub fn exercises(course: &Course) -> Value {
    let describe = |exercise: &Exercise| {
        json!({
            "id": exercise.id,
            "title": exercise.title(),
            "task": exercise.task(),
            "hints": exercise.hints(),
            "solution": exercise.solution(),
            "starter": exercise.starter(),
        })
    };
    course.exercises.iter().map(describe).collect()
}

/// Each file of a learner's folder that answers an exercise, under whatever number.
pub fn attempts(world: &Arc<dyn World>, folder: &Path) -> Result<Value, Error> {
    let workspace = Workspace::open(world, folder, None)?;
    let attempt = |(exercise, path): (&Exercise, &std::path::PathBuf)| {
        let (bytes, path) = (world.read(path).ok()?, path.display().to_string());
        let describe = |text: String| json!({ "id": exercise.id, "path": path, "isStarter": text == exercise.starter(), "text": text });
        Some(text::decode(&path, &bytes).map(describe))
    };
    workspace.course.exercises.iter().zip(workspace.files()).filter_map(attempt).collect()
}
