//! Frames that have been taken off the stack, to go on later or more than once.
//!
//! Invariant: a saved frame names its caller, and changes only in a sweep. So alternatives share their callers, and a choice
//! saves only the frames that are new since the last one.

use crate::engine::code::{BlockId, Handler, Reg};
use crate::engine::value::Value;

/// A saved frame, and so the chain of its callers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Saved(u32);

impl Saved {
    pub const NONE: Self = Self(0);
}

/// The `try`s in a chain.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tries {
    #[default]
    None,
    OnlyAnAsserts,
    Some,
}

#[derive(Clone, Copy, Default)]
pub struct SavedFrame {
    /// None for the end of a chain, whose one slot is the unknown that stands for the chain's result.
    pub block: Option<BlockId>,
    pub pc: u32,
    /// Where the result of its callee goes.
    pub awaits: Reg,
    /// How many of its slots, the last ones, are list items that wait to be put in front of its result.
    pub heads: u32,
    pub handler: Option<Handler>,
    pub tries: Tries,
    pub caller: Saved,
    first_slot: u32,
    slots: u32,
    end: Saved,
}

#[derive(Default)]
pub struct SavedFrames {
    frames: Vec<SavedFrame>,
    slots: Vec<Value>,
}

#[derive(Clone, Copy)]
pub struct FramesMark(u32, u32);

impl SavedFrames {
    #[inline(always)]
    pub fn mark(&self) -> FramesMark {
        FramesMark(self.frames.len() as u32, self.slots.len() as u32)
    }

    #[inline(always)]
    pub fn rollback(&mut self, FramesMark(frames, slots): FramesMark) {
        self.frames.truncate(frames as usize);
        self.slots.truncate(slots as usize);
    }

    #[inline(always)]
    pub fn get(&self, saved: Saved) -> Option<&SavedFrame> {
        self.frames.get((saved.0 as usize).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn slots(&self, frame: &SavedFrame) -> &[Value] {
        &self.slots[frame.first_slot as usize..][..frame.slots as usize]
    }

    #[inline(always)]
    pub fn tries(&self, saved: Saved) -> Tries {
        self.get(saved).map_or(Tries::None, |frame| frame.tries)
    }

    /// `saved` and its callers, innermost first.
    pub fn chain(&self, saved: Saved) -> impl Iterator<Item = &SavedFrame> {
        std::iter::successors(self.get(saved), |frame| self.get(frame.caller))
    }

    /// The unknown that stands for the result of a chain, or `Value::EMPTY`.
    pub fn result(&self, saved: Saved) -> Value {
        self.get(saved).and_then(|frame| self.get(frame.end)).map_or(Value::EMPTY, |end| self.slots(end)[0].clone())
    }

    /// Starts a chain whose result is to be `result`.
    pub fn end(&mut self, result: Value) -> Saved {
        let end = Saved(self.frames.len() as u32 + 1);
        self.frames.push(SavedFrame { first_slot: self.slots.len() as u32, slots: 1, end, ..SavedFrame::default() });
        self.slots.push(result);
        end
    }

    /// Moves a frame's registers and list items here.
    #[inline(always)]
    pub fn save(
        &mut self,
        caller: Saved,
        block: BlockId,
        [pc, awaits]: [u32; 2],
        handler: Option<Handler>,
        [registers, heads]: [&mut [Value]; 2],
    ) -> Saved {
        let (below, end) = self.get(caller).map_or((Tries::None, Saved::NONE), |caller| (caller.tries, caller.end));
        let own =
            handler.map_or(Tries::None, |handler| if handler.is_asserts { Tries::OnlyAnAsserts } else { Tries::Some });
        let (first_slot, slots) = (self.slots.len() as u32, (registers.len() + heads.len()) as u32);
        self.frames.push(SavedFrame {
            block: Some(block),
            pc,
            awaits,
            heads: heads.len() as u32,
            handler,
            tries: below.max(own),
            caller,
            first_slot,
            slots,
            end,
        });
        self.slots.extend(registers.iter_mut().map(Value::take));
        self.slots.extend(heads.iter_mut().map(Value::take));
        Saved(self.frames.len() as u32)
    }

    /// Drops the frames that were saved after `start` and are in none of the `live` chains, and renumbers those chains.
    /// Returns what they hold.
    pub fn forget_since(
        &mut self,
        start: FramesMark,
        mut live: Vec<&mut Saved>,
    ) -> impl Iterator<Item = &Value> + use<'_> {
        // By a frame's old number, its new one. A dead frame has none.
        let mut moved = vec![Saved::NONE; self.frames.len() + 1];
        for mut saved in live.iter().map(|saved| **saved) {
            while let Some(frame) = self.get(saved).filter(|_| moved[saved.0 as usize] == Saved::NONE) {
                moved[saved.0 as usize] = saved;
                saved = frame.caller;
            }
        }
        let FramesMark(mut frames, mut slots) = start;
        for old in start.0 as usize..self.frames.len() {
            if moved[old + 1] != Saved::NONE {
                moved[old + 1] = Saved(frames + 1);
                let frame = self.frames[old];
                (0..frame.slots)
                    .for_each(|at| self.slots.swap((slots + at) as usize, (frame.first_slot + at) as usize));
                let [caller, end] = [frame.caller, frame.end].map(|link| moved[link.0 as usize]);
                self.frames[frames as usize] = SavedFrame { caller, end, first_slot: slots, ..frame };
                (frames, slots) = (frames + 1, slots + frame.slots);
            }
        }
        self.rollback(FramesMark(frames, slots));
        live.iter_mut().for_each(|saved| **saved = moved[saved.0 as usize]);
        moved.into_iter().filter_map(|saved| self.get(saved)).flat_map(|frame| self.slots(frame))
    }
}
