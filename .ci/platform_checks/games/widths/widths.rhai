// Gives each call that takes a place or a count the numbers that a 32-bit machine could cut short, and prints the result.
// It ends with the deepest recursion that a script is allowed.

const NUMBERS = [
    2147483647, 2147483648, 4294967295, 4294967296, 4294967297, 9223372036854775807,
    -2147483649, -4294967296, -4294967297, -9223372036854775807,
];

fn on_start() {
    for n in global::NUMBERS {
        for kind in 0..3 {
            for form in 0..24 {
                let items = [[1, 2, 3], "abc", blob(3, 7)][kind];
                let item = [2, 'b', 7][kind];
                let result = "fails";
                try {
                    result = use_place(form, items, item, n);
                } catch {}
                print(`${type_of(items)}, call ${form}, ${n}: ${result}`);
            }
        }
        for form in 0..12 {
            let result = "fails";
            try {
                result = use_number(form, n);
            } catch {}
            print(`number, call ${form}, ${n}: ${result}`);
        }
    }
    print(descend(60));
}

fn use_place(form, items, item, n) {
    let result = switch form {
        0 => items[n],
        1 => { items[n] = item; }
        2 => items.get(n),
        3 => items.set(n, item),
        4 => items.insert(n, item),
        5 => items.remove(n),
        6 => items.truncate(n),
        7 => items.chop(n),
        8 => items.split(n),
        9 => items.extract(n),
        10 => items.extract(1, n),
        11 => items.extract(1..n),
        12 => items.drain(1, n),
        13 => items.retain(n, 1),
        14 => items.index_of(item, n),
        15 => items.sub_string(n),
        16 => items.sub_string(1, n),
        17 => items.crop(n, 1),
        18 => items.crop(1..=n),
        19 => items[1..n],
        20 => items.pop(n),
        21 => items[n..=n],
        22 => items[1..4294967297],
        23 => { items[1..=n] = "x"; }
    };
    [result, items]
}

fn use_number(form, n) {
    switch form {
        0 => 5[n],
        1 => 5.get_bit(n),
        2 => 5.get_bits(0, n),
        3 => 5 << n,
        4 => 5 >> n,
        5 => 1 ** n,
        6 => "a,b,c".split(",", n),
        7 => "a,b,c".split_rev(",", n),
        8 => blob(8, 1).parse_le_int(0, n),
        9 => { let all = []; for letter in "abc".chars(0, n) { all.push(letter); } all }
        10 => { let all = []; for bit in 5.bits(n) { all.push(bit); } all }
        11 => { let all = []; for i in n - 2..n { all.push(i); } all }
    }
}

fn descend(depth) {
    if depth == 0 {
        return 0;
    }
    let one = [1].map(|x| x * depth / depth)[0];
    if true { if one > 0 { if one > 0 { if one > 0 { if one > 0 { if one > 0 { if one > 0 { if one > 0 { if one > 0 {
        one + descend(depth - 1)
    } } } } } } } } }
}
