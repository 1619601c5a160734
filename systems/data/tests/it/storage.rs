//! Writing files, and the limits of what is stored.

use tickstone_data::{Envelope, Value, write_atomically};

#[test]
fn writing_replaces_a_file_and_leaves_nothing_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.save");
    write_atomically(&path, b"old").unwrap();
    write_atomically(&path, b"new").unwrap();
    assert!(write_atomically(&path.join("inside a file"), b"lost").is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn what_could_not_be_read_again_is_not_written() {
    let envelope = Envelope { magic: *b"TESTFILE", version: 1, noun: "save" };
    let deep = (0..300).fold(Value::Null, |inner, _| Value::list([inner]));
    // One shared map, which takes little memory until it is read back.
    let many = Value::list(vec![Value::map([("key", Value::Null)]); 4_000_000]);
    for (value, reason) in [(deep, "nested more than 256 deep"), (many, "over 1 GiB of memory")] {
        let error = envelope.seal(&value).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
    }
}

#[test]
fn a_count_that_asks_for_too_much_memory_is_refused_before_any_is_taken() {
    // A list of 2^26 nulls, of which each takes one byte here and 32 in memory.
    let mut bytes = vec![0; 5 + (1 << 26)];
    bytes[..5].copy_from_slice(&[13, 0x80, 0x80, 0x80, 0x20]);
    assert!(Value::from_bytes(&bytes).unwrap_err().to_string().contains("over 1 GiB of memory"));
}
