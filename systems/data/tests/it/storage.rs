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
fn writing_removes_a_dead_writers_leftover_and_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let kept = [".tmp-tickstone-Alive1", ".tmp-tickstone-notes.txt", ".tmpA1b2C3", "other.save"];
    for name in kept.into_iter().chain([".tmp-tickstone-Dead01"]) {
        std::fs::write(folder.path().join(name), b"half").unwrap();
    }
    let live_writer = std::fs::File::open(folder.path().join(kept[0])).unwrap();
    live_writer.lock().unwrap();

    write_atomically(&folder.path().join("other.save"), b"new").unwrap();
    let mut names: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, kept);
}

#[test]
fn a_file_can_be_replaced_while_another_thread_reads_it_and_is_always_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.save");
    write_atomically(&path, &[0; 1000]).unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 1..=50 {
                write_atomically(&path, &[round; 1000]).unwrap();
            }
        });
        while !writer.is_finished() {
            let bytes = std::fs::read(&path).unwrap();
            assert_eq!(bytes, [bytes[0]; 1000]);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    });
    assert_eq!(std::fs::read(&path).unwrap(), [50; 1000]);
}

#[test]
fn writers_in_one_folder_do_not_remove_each_others_files() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let path = folder.path().join(format!("{writer}.save"));
            scope.spawn(move || {
                for round in 0..50 {
                    write_atomically(&path, &[writer, round]).unwrap();
                    assert_eq!(std::fs::read(&path).unwrap(), [writer, round]);
                }
            });
        }
    });
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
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
