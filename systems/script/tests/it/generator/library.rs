//! Templates that call each function of Rhai's own library, made from its registrations.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use rhai::{Array, Blob, Dynamic, Engine, FnPtr, FuncInfo, ImmutableString, Map};

/// Each function as a method of a place, as a method of any expression, and in function style.
pub fn library_calls() -> Vec<String> {
    let signature = |info: FuncInfo| {
        let kinds: Option<Vec<char>> = info.metadata.param_types.iter().map(|&ty| kind_of(ty)).collect();
        Some((info.metadata.name.to_string(), kinds?))
    };
    // A set, because Rhai lists them in hash order.
    let signatures = BTreeSet::from_iter(Engine::new().collect_fn_metadata(None, signature, true));

    let mut calls = Vec::new();
    for (name, kinds) in signatures {
        let arguments: Vec<String> = kinds.iter().map(|kind| format!("${kind}")).collect();
        if let Some(property) = name.strip_prefix("get$") {
            calls.push(format!("{}.{property}", arguments[0]));
        }
        // The grammar has the operators and indexers.
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            continue;
        }
        calls.push(format!("{name}({})", arguments.join(", ")));
        if let Some(receiver) = kinds.first()
            && name != "print"
            && name != "debug"
        {
            let rest = arguments[1..].join(", ");
            calls.push(format!("@{receiver}.{name}({rest})"));
            calls.push(format!("${receiver}.{name}({rest})"));
        }
    }
    calls
}

/// The grammar's letter for a type. Scripts cannot make values of the others, such as `u8`.
fn kind_of(ty: TypeId) -> Option<char> {
    let kinds = [
        (TypeId::of::<i64>(), 'I'),
        (TypeId::of::<f32>(), 'F'),
        (TypeId::of::<bool>(), 'B'),
        (TypeId::of::<char>(), 'C'),
        (TypeId::of::<ImmutableString>(), 'S'),
        (TypeId::of::<Array>(), 'L'),
        (TypeId::of::<Map>(), 'M'),
        (TypeId::of::<Blob>(), 'Y'),
        (TypeId::of::<Range<i64>>(), 'R'),
        (TypeId::of::<RangeInclusive<i64>>(), 'Q'),
        (TypeId::of::<FnPtr>(), 'P'),
        (TypeId::of::<Dynamic>(), '?'),
    ];
    kinds.into_iter().find(|&(known, _)| known == ty).map(|(_, kind)| kind)
}

#[test]
fn the_calls_reach_the_functions_of_every_type() {
    let calls = library_calls();
    for call in ["@L.splice($I, $I, $L)", "$S.sub_string($R)", "write_be($Y, $Q, $F)", "@M.fill_with($M)", "$I.is_odd"]
    {
        assert!(calls.iter().any(|known| known == call), "{call}");
    }
}
