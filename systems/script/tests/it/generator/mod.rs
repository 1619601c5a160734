//! Generates random scripts. Most of each is well typed, so that it runs far; now and then a part has the wrong type.

mod grammar;
mod library;

use std::sync::LazyLock;

pub use grammar::MODULE;
use grammar::{COMPOUND, EXPRESSIONS, INTERPRETED, LITERALS, LOCALS, PLACES, PRELUDE, SIMPLE, Table};
use tickstone_sim::Rng;

pub static LIBRARY_CALLS: LazyLock<Vec<String>> = LazyLock::new(library::library_calls);

struct Generator {
    rng: Rng,
    /// The chance that a part has a random type, and not the one asked for.
    wrong_type_chance: f32,
    /// The chance that a statement is one that cannot be lowered.
    interpreted_chance: f32,
}

pub fn program(mut rng: Rng) -> String {
    let wrong_type_chance = *rng.pick(&[0.0, 0.0, 0.01, 0.05]).unwrap();
    let power = if rng.chance(0.3) { "**" } else { "*" };
    let mut generator = Generator { rng, wrong_type_chance, interpreted_chance: 0.0 };
    let step = generator.body(3);
    let update = generator.body(5);
    generator.interpreted_chance = *generator.rng.pick(&[0.0, 0.3]).unwrap();
    // With a map in place of `this`, the helpers become methods on data.
    let on_data = generator.body(4).replace("this.n", "THIS.n").replace("this.", "that.").replace("THIS", "this");

    // An error ends a hook, so each part has one of its own.
    format!(
        "{PRELUDE}
        fn step(dt) {{ {step} }}
        fn on_data(that, dt) {{ {on_data} }}
        fn on_update(dt) {{ after(0, `later`, dt); this.entity.send(`go`, dt); print({{ {update} }}); }}
        fn later(dt) {{ print(this.step(dt)); }}
        fn on_message(name, source, dt) {{
            if name == `go` {{ print(on_data(fields() + #{{ entity: this.entity, input: this.input }}, dt)); }}
        }}"
    )
    .replace("POWER", power)
}

impl Generator {
    /// The variables, some statements, and then what the variables hold.
    fn body(&mut self, statements: usize) -> String {
        let statements = self.expand(&vec!["#;"; statements].join("\n"), 3);
        format!("{LOCALS}{statements}\n[i, f, b, v, s, l, m, c, y, g, p]")
    }

    fn pick(&mut self, table: Table, kind: char) -> &'static str {
        let (_, templates) = table.iter().find(|(row_kind, _)| *row_kind == kind).unwrap();
        self.rng.pick(templates).unwrap()
    }

    fn expand(&mut self, template: &str, depth: u32) -> String {
        let mut text = String::new();
        let mut rest = template.chars().peekable();
        while let Some(c) = rest.next() {
            // `${` is Rhai's own interpolation, and stays as it is.
            let kind = rest.next_if(|next| matches!(c, '$' | '@') && *next != '{');
            match (c, kind) {
                ('$', Some('!')) => {
                    let call = self.rng.pick(&LIBRARY_CALLS).unwrap();
                    text += &self.expand(call, depth.saturating_sub(1));
                }
                ('$', Some(kind)) => text += &self.expression(kind, depth),
                ('@', Some(kind)) => text += self.pick(PLACES, kind),
                ('#', _) if rest.peek() == Some(&';') => text += &self.statement(depth),
                _ => text.push(c),
            }
        }
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let table = if depth > 1 && self.rng.chance(self.interpreted_chance) {
            INTERPRETED
        } else if depth > 1 && self.rng.chance(0.3) {
            COMPOUND
        } else {
            SIMPLE
        };
        let template = self.rng.pick(table).unwrap();
        self.expand(template, depth.saturating_sub(1))
    }

    fn expression(&mut self, kind: char, depth: u32) -> String {
        if self.rng.chance(self.wrong_type_chance) {
            // The parser lets a value of the wrong type through only if it is not a literal.
            if self.rng.chance(0.5) {
                return self
                    .rng
                    .pick(&["global::COUNT", "tools::NAME", "m.v", "g[0]", "s", "s.len()"])
                    .unwrap()
                    .to_string();
            }
            return format!("[{}][0]", self.expression('?', depth));
        }
        if depth == 0 && kind == '?' {
            let kind = *self.rng.pick(&['I', 'F', 'S', 'L', 'M', 'C', '?']).unwrap();
            return self.pick(LITERALS, kind).to_owned();
        }
        if depth == 0 || self.rng.chance(0.25) {
            let table = if self.rng.chance(0.4) { LITERALS } else { PLACES };
            // `m.extra` may not exist, so it is only ever assigned to.
            return self.pick(table, kind).replace("m.extra", "()");
        }
        let template = self.pick(EXPRESSIONS, kind);
        format!("({})", self.expand(template, depth - 1))
    }
}
