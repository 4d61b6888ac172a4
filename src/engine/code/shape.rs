//! Shapes: what `Op::Unify` makes a value equal to.

use crate::core::CtorId;
use crate::engine::value::Value;

/// A pattern, or data with holes.
pub enum Shape {
    Any,
    Const(Value),
    /// The value in this slot.
    Slot(u32),
    /// Anything, which is then put in this slot.
    Bind(u32),
    Data(CtorId, Fields),
}

/// The fields of a shape: at least one.
pub struct Fields {
    shapes: Box<[Shape]>,
    height: u32,
    are_all_any: bool,
}

impl Fields {
    pub fn new(shapes: Vec<Shape>) -> Self {
        let height = |shape: &Shape| if let Shape::Data(_, fields) = shape { fields.height } else { 0 };
        let are_all_any = shapes.iter().all(|shape| matches!(shape, Shape::Any));
        Self { are_all_any, height: 1 + shapes.iter().map(height).max().unwrap_or(0), shapes: shapes.into() }
    }

    #[inline(always)]
    pub fn are_all_any(&self) -> bool {
        self.are_all_any
    }

    /// Whether recursion over it needs a guard. That is dear, and only a long list needs one.
    #[inline(always)]
    pub fn is_tall(&self) -> bool {
        self.height > 64
    }
}

impl std::ops::Deref for Fields {
    type Target = [Shape];

    #[inline(always)]
    fn deref(&self) -> &[Shape] {
        &self.shapes
    }
}

impl Drop for Fields {
    fn drop(&mut self) {
        if self.is_tall() {
            crate::syntax::deep(|| drop(std::mem::take(&mut self.shapes)));
        }
    }
}
