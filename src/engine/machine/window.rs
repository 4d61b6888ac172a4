//! The running frame's registers and constants, read without bounds checks.
//!
//! Invariant: the compiler gives a block only registers below `Block::registers` and constants that it has, and the
//! stack has room for the registers of every frame on it.

use std::marker::PhantomData;

use crate::engine::code::{Block, Operand, Reg};
use crate::engine::state::Store;
use crate::engine::value::Value;

/// It must not be used once the stack has been touched in any other way.
#[derive(Clone, Copy)]
pub(super) struct Window<'b> {
    registers: *mut Value,
    constants: *const Value,
    block: PhantomData<&'b Block>,
}

impl<'b> Window<'b> {
    /// The registers from `base` on, for `block`.
    #[inline(always)]
    pub fn new(stack: &mut Vec<Value>, base: usize, block: &'b Block) -> Self {
        debug_assert!(base + block.registers as usize <= stack.len());
        Self {
            registers: stack.as_mut_ptr().wrapping_add(base),
            constants: block.constants.as_ptr(),
            block: PhantomData,
        }
    }

    /// The window `slots` further up the same stack, for `block`.
    #[inline(always)]
    pub fn moved(self, slots: isize, block: &'b Block) -> Self {
        Self { registers: self.registers.wrapping_offset(slots), constants: block.constants.as_ptr(), ..self }
    }

    /// # Safety
    /// For this and the methods below: the slot is on the stack, and no reference to it outlives the next write to it.
    #[inline(always)]
    pub unsafe fn get<'v>(self, register: Reg) -> &'v Value {
        unsafe { &*self.registers.add(register as usize) }
    }

    #[inline(always)]
    pub unsafe fn set(self, register: Reg, value: Value) {
        unsafe { *self.registers.add(register as usize) = value }
    }

    /// `set`, for a slot that holds no cell.
    #[inline(always)]
    pub unsafe fn fill(self, register: Reg, value: Value) {
        unsafe {
            debug_assert!(!self.get(register).is_cell());
            self.registers.add(register as usize).write(value);
        }
    }

    #[inline(always)]
    pub unsafe fn remove(self, register: Reg) -> Value {
        unsafe { (*self.registers.add(register as usize)).take() }
    }

    #[inline(always)]
    pub unsafe fn peek<'v>(self, operand: Operand) -> &'v Value {
        unsafe {
            &*if operand.is_constant() { self.constants } else { self.registers.cast_const() }.add(operand.index())
        }
    }

    #[inline(always)]
    pub unsafe fn take(self, operand: Operand) -> Value {
        unsafe { if operand.is_temporary() { self.remove(operand.index() as Reg) } else { self.peek(operand).clone() } }
    }

    /// `take`, for a new cell. Storing what an unknown is bound to, and not the unknown, keeps the cell's ground bit on.
    #[inline(always)]
    pub unsafe fn field(self, store: &Store, operand: Operand) -> Value {
        let value = unsafe { self.take(operand) };
        if value.var().is_some() { store.resolve(&value).clone() } else { value }
    }

    /// Empties the first `count` registers.
    #[inline(always)]
    pub unsafe fn clear(self, count: u32) {
        (0..count).for_each(|register| unsafe { self.set(register, Value::EMPTY) });
    }
}
