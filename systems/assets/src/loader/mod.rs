//! Loading within a budget of time for each frame.

mod api;
mod frame;
mod handle;
mod queue;
mod task;
mod thread_pool;
mod worker_task;

pub use api::Loader;
pub use handle::Handle;
pub use task::{Step, Task};
