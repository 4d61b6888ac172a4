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

    /// `set`, for a slot that is inert.
    #[inline(always)]
    unsafe fn fill(self, slot: usize, value: Value) {
        unsafe {
            debug_assert!((*self.registers.add(slot)).is_inert());
            self.registers.add(slot).write(value);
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
        unsafe {
            let value = self.peek(operand);
            match value.copy_if_inert() {
                Some(copy) => copy,
                None if operand.is_temporary() => self.remove(operand.index() as Reg),
                None => value.clone(),
            }
        }
    }

    /// `take`, for a new cell. Storing what an unknown is bound to, and not the unknown, keeps the cell's ground bit on.
    #[inline(always)]
    pub unsafe fn field(self, store: &Store, operand: Operand) -> Value {
        let value = unsafe { self.take(operand) };
        if value.var().is_some() { store.resolve(&value).clone() } else { value }
    }

    /// The window of a call of `block`, which starts `slots` further up, with these arguments in it.
    #[inline(always)]
    pub unsafe fn pass(self, args: &[Operand], slots: u32, block: &'b Block) -> Self {
        unsafe {
            let registers = self.registers.add(slots as usize);
            let above = Self { registers, constants: block.constants.as_ptr(), ..self };
            args.iter().enumerate().for_each(|(slot, &arg)| above.fill(slot, self.take(arg)));
            above
        }
    }

    /// `pass`, for a call that takes the place of this frame, whose registers from `used` on are inert.
    #[inline(always)]
    pub unsafe fn replace(self, args: &[Operand], used: u32, block: &'b Block) -> Self {
        unsafe {
            let above = self.pass(args, used, block);
            self.clear(used);
            (0..args.len()).for_each(|slot| self.fill(slot, (*above.registers.add(slot)).take()));
            Self { registers: self.registers, ..above }
        }
    }

    /// Leaves the first `count` registers inert.
    #[inline(always)]
    pub unsafe fn clear(self, count: u32) {
        for register in (0..count as usize).rev() {
            let slot = unsafe { &mut *self.registers.add(register) };
            if !slot.is_inert() {
                *slot = Value::EMPTY;
            }
        }
    }
}
