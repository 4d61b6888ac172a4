//! All that passes between this module and JavaScript. `web/src/engine/bridge.ts` is the other side.

use std::alloc::System;
use std::ffi::c_void;

use cap::Cap;
use serde_json::{Value, json};

/// The stack in linear memory that a request starts with.
const STACK_BYTES: usize = 16 << 20;

/// It only counts. To refuse would abort, and lose the definitions.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// In milliseconds.
    pub safe fn now() -> f64;
    pub safe fn wants_stop() -> bool;
    /// Writes the request, or its payload, which `serve` was given the length of.
    fn fill(part: u32, start: *mut u8);
    fn receive(start: *const u8, length: usize);
    /// Calls `run_task` with `task` before it returns, on a new stack if the browser has those.
    fn switch_stack(task: *mut c_void);
}

pub fn bytes_in_use() -> usize {
    ALLOCATOR.allocated()
}

pub fn send(message: &Value) {
    let text = message.to_string();
    // SAFETY: the host only reads these bytes, and only during the call.
    unsafe { receive(text.as_ptr(), text.len()) }
}

#[unsafe(no_mangle)]
extern "C" fn serve(request_length: usize, payload_length: usize) {
    std::panic::set_hook(Box::new(|panic| send(&json!({ "kind": "panic", "text": panic.to_string() }))));
    // SAFETY: the task outlives the call, which is the only use of it.
    relish::lend_host_stacks(|mut task| unsafe { switch_stack((&raw mut task).cast()) });
    let (mut request, mut payload) = (vec![0; request_length], vec![0; payload_length]);
    // SAFETY: the host writes as many bytes as it said.
    unsafe {
        fill(0, request.as_mut_ptr());
        fill(1, payload.as_mut_ptr());
    }
    stacker::grow(STACK_BYTES, || send(&crate::serve(&request, payload)));
}

/// # Safety
/// `task` is what `switch_stack` was given, and that has not returned.
#[unsafe(no_mangle)]
unsafe extern "C" fn run_task(task: *mut c_void) {
    unsafe { (*task.cast::<&mut dyn FnMut()>())() }
}
