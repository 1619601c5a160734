//! Queries. A browser gives no result before the frame after the one that asked.

use web_sys::WebGl2RenderingContext as Gl;

use super::state::State;

impl State {
    pub fn begin_query(&self, target: u32, name: u32) {
        if let Some(query) = self.queries.get(name) {
            self.gl.begin_query(target, query);
        }
    }

    /// Its result, or whether that is ready.
    pub fn query_parameter(&self, name: u32, parameter: u32) -> u64 {
        let Some(query) = self.queries.get(name) else { return 0 };
        let is_ready = self.gl.get_query_parameter(query, Gl::QUERY_RESULT_AVAILABLE).is_truthy();
        if parameter == Gl::QUERY_RESULT_AVAILABLE {
            return is_ready.into();
        }
        if !is_ready {
            self.unsupported("a query whose result is awaited; ask `is_ready` in a later frame");
            return 0;
        }
        let result = self.gl.get_query_parameter(query, parameter);
        result.as_f64().map_or(result.is_truthy().into(), |number| number as u64)
    }
}
