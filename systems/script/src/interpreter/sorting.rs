//! Sorting arrays, with one result for every comparer.
//!
//! Rhai uses Rust's sort. If the order is not a consistent one, as with a NaN or `|a, b| random_int(-1, 1)`, that may
//! panic, and its result depends on the pointer width and on the version of Rust.

use std::cmp::Ordering;

use rhai::{Array, Dynamic, EvalAltResult, FnPtr, FuncRegistration, Module, NativeCallContext, Position};

use crate::fault::RhaiResult;

/// Arrays up to this length are sorted by insertion. Rust does the same, so that release 1's results are kept.
const MAX_INSERTION_SORT: usize = 20;

/// Whether the item at the first index belongs before that at the second.
type IsBefore<'a> = &'a mut dyn FnMut(usize, usize) -> RhaiResult<bool>;

pub(super) fn register(module: &mut Module) {
    // Rhai refuses all of these on a constant, even those that return a new array.
    let function = |name| FuncRegistration::new(name).with_purity(false);
    for name in ["sort", "sort_by"] {
        function(name).set_into_module(module, sort_by);
    }
    for name in ["order", "order_by"] {
        function(name).set_into_module(module, |context: NativeCallContext, array: &mut Array, comparer: FnPtr| {
            let mut copy = array.clone();
            sort_by(context, &mut copy, comparer).map(|()| copy)
        });
    }
    for (in_place, copying, first) in
        [("sort", "order", Ordering::Less), ("sort_desc", "order_desc", Ordering::Greater)]
    {
        function(in_place).set_into_module(module, move |array: &mut Array| sort_naturally(array, first));
        function(copying).set_into_module(module, move |array: &mut Array| {
            let mut copy = array.clone();
            sort_naturally(&mut copy, first).map(|()| copy)
        });
    }
}

/// The comparer puts its first argument first by giving a negative integer, or `true`.
fn sort_by(context: NativeCallContext, array: &mut Array, comparer: FnPtr) -> RhaiResult<()> {
    let mut is_before =
        |a: usize, b: usize| match comparer.call_raw(&context, None, [array[a].clone(), array[b].clone()]) {
            Ok(answer) => Ok(answer.as_int().map_or(answer.as_bool() == Ok(true), |sign| sign < 0)),
            // As in Rhai, a pair on which the comparer fails is a tie. A limit still ends the call.
            Err(error) if error.is_catchable() => Ok(false),
            Err(error) => Err(error),
        };

    // Only indices move, so that an error leaves the array as it was.
    let mut indices: Vec<usize> = (0..array.len()).collect();
    if indices.len() <= MAX_INSERTION_SORT {
        insertion_sort(&mut indices, &mut is_before)?;
    } else {
        merge_sort(&mut indices, &mut is_before)?;
    }
    *array = indices.into_iter().map(|index| array[index].take()).collect();
    Ok(())
}

fn insertion_sort(indices: &mut [usize], is_before: IsBefore) -> RhaiResult<()> {
    for end in 1..indices.len() {
        let mut at = end;
        while at > 0 && is_before(indices[at], indices[at - 1])? {
            indices.swap(at, at - 1);
            at -= 1;
        }
    }
    Ok(())
}

fn merge_sort(indices: &mut [usize], is_before: IsBefore) -> RhaiResult<()> {
    if indices.len() < 2 {
        return Ok(());
    }
    let middle = indices.len() / 2;
    merge_sort(&mut indices[..middle], is_before)?;
    merge_sort(&mut indices[middle..], is_before)?;
    // Sorting what is sorted already costs one comparison for each item.
    if !is_before(indices[middle], indices[middle - 1])? {
        return Ok(());
    }

    let left = indices[..middle].to_vec();
    let mut right = middle;
    let mut free = 0;
    for index in left {
        // In a tie the left one comes first, which makes the sort stable.
        while right < indices.len() && is_before(indices[right], index)? {
            indices[free] = indices[right];
            free += 1;
            right += 1;
        }
        indices[free] = index;
        free += 1;
    }
    Ok(())
}

/// `first` is how an item compares with those that are to follow it.
fn sort_naturally(array: &mut Array, first: Ordering) -> RhaiResult<()> {
    let [item, _, ..] = &array[..] else { return Ok(()) };
    let refuse = |what: &str| {
        let message = format!("elements of {what} cannot be sorted");
        Err(EvalAltResult::ErrorFunctionNotFound(message, Position::NONE).into())
    };
    if array.iter().any(|other| other.type_id() != item.type_id()) {
        return refuse("different types");
    }
    let Some(compare) = natural_order(item) else { return refuse(item.type_name()) };
    // These orders are total, and for those every stable sort has the same result.
    array.sort_by(|a, b| if first == Ordering::Less { compare(a, b) } else { compare(b, a) });
    Ok(())
}

/// How to compare values of the type of `item`.
fn natural_order(item: &Dynamic) -> Option<fn(&Dynamic, &Dynamic) -> Ordering> {
    if item.is_int() {
        Some(|a, b| a.as_int().cmp(&b.as_int()))
    } else if item.is_float() {
        Some(|a, b| compare_floats(a.as_float().unwrap_or_default(), b.as_float().unwrap_or_default()))
    } else if item.is_string() {
        Some(|a, b| a.as_immutable_string_ref().ok().as_deref().cmp(&b.as_immutable_string_ref().ok().as_deref()))
    } else if item.is_char() {
        Some(|a, b| a.as_char().cmp(&b.as_char()))
    } else if item.is_bool() {
        Some(|a, b| a.as_bool().cmp(&b.as_bool()))
    } else if item.is_unit() {
        Some(|_, _| Ordering::Equal)
    } else {
        None
    }
}

/// A NaN, whatever its sign, is greater than every number.
fn compare_floats(a: f32, b: f32) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}
