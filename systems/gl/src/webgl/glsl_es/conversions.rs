//! Writes out the conversions from integers to floats that desktop GLSL makes by itself, and GLSL ES does not.
//!
//! This is not a compiler. It reads both arms of an `#if`, steps over whatever it does not understand, and changes
//! nothing where it cannot tell a type. The browser's compiler then has the last word.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tokens::{Token, is_name, is_number, tokens};
use super::types::{Signature, Type};

/// Expressions that nest deeper than this are not followed, so that none can overflow the stack.
const MAX_DEPTH: usize = 100;
/// How tightly the loosest operators bind; see [`precedence`].
const ASSIGNMENT: u8 = 1;
const SELECTION: u8 = 2;
const PREFIX: u8 = 14;

/// Turns `pow(x, 2)` into `pow(x, float(2))`, and so on. Lines keep their numbers.
pub(crate) fn with_explicit_conversions(source: &str) -> String {
    let mut reader = Reader { tokens: code_tokens(source), scopes: vec![BTreeMap::new()], ..Reader::default() };
    while reader.next < reader.tokens.len() {
        let start = reader.next;
        reader.statement();
        reader.next = reader.next.max(start + 1);
    }

    // Of two constructors that start at one place, the outer was found later.
    reader.insertions.reverse();
    reader.insertions.sort_by_key(|&(offset, _)| offset);
    let mut text = String::new();
    let mut copied = 0;
    for (offset, insertion) in reader.insertions {
        text += &source[copied..offset];
        text += insertion;
        copied = offset;
    }
    text + &source[copied..]
}

/// The tokens without the directives, except that `#define NAME VALUE` is kept as `# NAME VALUE ;`.
fn code_tokens(source: &str) -> Vec<Token<'_>> {
    let all = tokens(source);
    let mut kept = Vec::new();
    let mut rest = &all[..];
    while let Some(&first) = rest.first() {
        let mut length = 1;
        if first.text == "#" {
            let end = source[first.start..].find('\n').map_or(source.len(), |index| first.start + index);
            length = rest.partition_point(|token| token.start < end);
            // A macro with parameters has a parenthesis right after its name.
            if let [_, Token { text: "define", .. }, name, value @ ..] = &rest[..length]
                && value.first().is_some_and(|next| next.start > name.end())
            {
                kept.extend([first, *name]);
                kept.extend(value);
                kept.push(Token { text: ";", start: end });
            }
        } else {
            kept.push(first);
        }
        rest = &rest[length..];
    }
    kept
}

/// How tightly a binary operator binds, as in C.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => ASSIGNMENT,
        "?" => SELECTION,
        "||" => 3,
        "^^" => 4,
        "&&" => 5,
        "|" => 6,
        "^" => 7,
        "&" => 8,
        "==" | "!=" => 9,
        "<" | ">" | "<=" | ">=" => 10,
        "<<" | ">>" => 11,
        "+" | "-" => 12,
        "*" | "/" | "%" => 13,
        _ => return None,
    })
}

struct Expression<'a> {
    kind: Type<'a>,
    /// Indices of tokens.
    tokens: Range<usize>,
}

#[derive(Default)]
struct Reader<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// The variables of each open block, outermost first.
    scopes: Vec<BTreeMap<&'a str, Type<'a>>>,
    /// Each struct's fields.
    structs: BTreeMap<&'a str, Vec<(&'a str, Type<'a>)>>,
    /// The overloads of each function, and each struct's constructor.
    functions: BTreeMap<&'a str, Vec<Signature<'a>>>,
    /// What the function that is being read returns.
    result: Option<Type<'a>>,
    /// Each with its offset in the source.
    insertions: Vec<(usize, &'static str)>,
}

impl<'a> Reader<'a> {
    /// The next token, or "" at the end.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    fn take(&mut self) -> &'a str {
        let text = self.peek();
        self.next = (self.next + 1).min(self.tokens.len());
        text
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_there = self.peek() == text;
        self.next += usize::from(is_there);
        is_there
    }

    fn declare(&mut self, name: &'a str, kind: Type<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, kind);
        }
    }

    /// Wraps `value` in a constructor, if it is of integers and floats are wanted.
    fn convert(&mut self, value: &Expression<'a>, wanted: &Type<'a>) {
        if let (Type::Integer(size @ 1..=4), Type::Float) = (&value.kind, wanted) {
            let constructor = ["float(", "vec2(", "vec3(", "vec4("][size - 1];
            self.insertions.push((self.tokens[value.tokens.start].start, constructor));
            self.insertions.push((self.tokens[value.tokens.end - 1].end(), ")"));
        }
    }

    /// Reads a declaration or an expression, or one piece of any other statement. It may read nothing.
    fn statement(&mut self) {
        if self.accept("{") {
            self.scopes.push(BTreeMap::new());
        } else if self.accept("}") {
            self.scopes.truncate((self.scopes.len() - 1).max(1));
        } else if self.accept("#") {
            let name = self.take();
            let value = self.expression(ASSIGNMENT);
            self.scopes[0].insert(name, value.kind);
        } else if self.accept("return") {
            let value = self.expression(ASSIGNMENT);
            self.convert(&value, &self.result.clone().unwrap_or(Type::Other));
        } else if self.accept("struct") {
            self.struct_definition();
        } else if matches!(self.peek(), "if" | "else" | "for" | "while" | "do" | "switch" | "case") {
            // What is in its parentheses is read as statements too.
            let has_parentheses = !matches!(self.take(), "else" | "do" | "case");
            self.next += usize::from(has_parentheses);
        } else if !self.declaration() {
            self.expression(ASSIGNMENT);
        }
    }

    /// Reads a type with its qualifiers and any brackets after it.
    fn type_name(&mut self) -> Option<Type<'a>> {
        while matches!(self.peek(), "const" | "in" | "out" | "inout" | "lowp" | "mediump" | "highp") {
            self.take();
        }
        let name = self.peek();
        let kind = if self.structs.contains_key(name) { Type::Struct(name) } else { Type::named(name)? };
        self.take();
        Some(self.with_brackets(kind))
    }

    fn with_brackets(&mut self, element: Type<'a>) -> Type<'a> {
        if !self.accept("[") {
            return element;
        }
        self.expression(ASSIGNMENT);
        self.accept("]");
        Type::Array(Box::new(element))
    }

    /// Reads variables or the head of a function. If there is neither, it reads nothing and returns `false`.
    fn declaration(&mut self) -> bool {
        let start = self.next;
        let Some(kind) = self.type_name().filter(|_| is_name(self.peek())) else {
            self.next = start;
            return false;
        };
        if self.tokens.get(self.next + 1).is_some_and(|token| token.text == "(") {
            self.function_head(kind);
        } else {
            self.declarators(&kind);
        }
        true
    }

    /// Reads and declares `a = 1, b[2]`.
    fn declarators(&mut self, kind: &Type<'a>) -> Vec<(&'a str, Type<'a>)> {
        let mut variables = Vec::new();
        while is_name(self.peek()) {
            let name = self.take();
            let kind = self.with_brackets(kind.clone());
            if self.accept("=") {
                let value = self.expression(ASSIGNMENT);
                self.convert(&value, &kind);
            }
            self.declare(name, kind.clone());
            variables.push((name, kind));
            if !self.accept(",") {
                break;
            }
        }
        variables
    }

    fn function_head(&mut self, result: Type<'a>) {
        let name = self.take();
        self.accept("(");
        self.scopes.push(BTreeMap::new());
        let mut parameters = Vec::new();
        while !self.accept("void")
            && let Some(mut kind) = self.type_name()
        {
            if is_name(self.peek()) {
                let parameter = self.take();
                kind = self.with_brackets(kind);
                self.declare(parameter, kind.clone());
            }
            parameters.push(kind);
            self.accept(",");
        }
        self.accept(")");
        // The body shares the parameters' scope, and its closing brace ends that.
        if !self.accept("{") {
            self.scopes.pop();
        }
        self.result = Some(result.clone());
        self.functions.entry(name).or_default().push(Signature { parameters, result });
    }

    fn struct_definition(&mut self) {
        let name = self.take();
        self.accept("{");
        self.scopes.push(BTreeMap::new());
        let mut fields = Vec::new();
        while let Some(kind) = self.type_name() {
            fields.extend(self.declarators(&kind));
            self.accept(";");
        }
        self.scopes.pop();
        self.accept("}");

        let parameters = fields.iter().map(|(_, kind)| kind.clone()).collect();
        self.functions.insert(name, vec![Signature { parameters, result: Type::Struct(name) }]);
        self.structs.insert(name, fields);
        self.declarators(&Type::Struct(name));
    }

    /// Reads an expression whose operators bind at least as tightly as `loosest`. It may read nothing.
    fn expression(&mut self, loosest: u8) -> Expression<'a> {
        let start = self.next;
        if self.depth == MAX_DEPTH {
            return Expression { kind: Type::Other, tokens: start..start };
        }
        self.depth += 1;
        let mut left = Expression { kind: self.operand(), tokens: start..self.next };
        while let Some(binding) = precedence(self.peek()).filter(|&binding| binding >= loosest) {
            let operator = self.take();
            let kind = self.operation(&left, operator, binding);
            left = Expression { kind, tokens: start..self.next };
        }
        self.depth -= 1;
        left
    }

    /// Reads what follows a binary operator or a `?`, and returns the type of the whole.
    fn operation(&mut self, left: &Expression<'a>, operator: &str, binding: u8) -> Type<'a> {
        if binding == ASSIGNMENT {
            let value = self.expression(ASSIGNMENT);
            self.convert(&value, &left.kind);
            return left.kind.clone();
        }
        if binding == SELECTION {
            let chosen = self.expression(ASSIGNMENT);
            self.accept(":");
            let other = self.expression(ASSIGNMENT);
            return if chosen.kind == other.kind { chosen.kind } else { self.balance(&chosen, &other) };
        }
        let right = self.expression(binding + 1);
        let common = self.balance(left, &right);
        let is_test = matches!(operator, "||" | "^^" | "&&" | "==" | "!=" | "<" | ">" | "<=" | ">=");
        if is_test { Type::Other } else { common }
    }

    /// Converts either of two operands if the other is of floats, and returns the type that they then share.
    fn balance(&mut self, one: &Expression<'a>, other: &Expression<'a>) -> Type<'a> {
        let common = one.kind.with(&other.kind);
        self.convert(one, &common);
        self.convert(other, &common);
        common
    }

    /// Reads a value with its prefixes, fields and indices.
    fn operand(&mut self) -> Type<'a> {
        if matches!(self.peek(), "+" | "-" | "!" | "~" | "++" | "--") {
            self.take();
            return self.expression(PREFIX).kind;
        }
        let mut kind = self.primary();
        loop {
            if self.accept("[") {
                self.expression(ASSIGNMENT);
                self.accept("]");
                kind = kind.element();
            } else if self.accept(".") {
                kind = self.field(kind);
            } else if !self.accept("++") && !self.accept("--") {
                return kind;
            }
        }
    }

    fn field(&mut self, owner: Type<'a>) -> Type<'a> {
        let name = self.take();
        // The only method is an array's `length`.
        if self.accept("(") {
            self.accept(")");
            return Type::Integer(1);
        }
        match owner {
            Type::Float => Type::Float,
            Type::Integer(_) => Type::Integer(name.len()),
            Type::Struct(owner) => {
                let field = self.structs.get(owner).into_iter().flatten().find(|(field, _)| *field == name);
                field.map_or(Type::Other, |(_, kind)| kind.clone())
            }
            _ => Type::Other,
        }
    }

    fn primary(&mut self) -> Type<'a> {
        let name = self.peek();
        if self.accept("(") {
            let inner = self.expression(ASSIGNMENT);
            return if self.accept(")") { inner.kind } else { Type::Other };
        }
        if is_number(name) {
            return Type::of_number(self.take());
        }
        if !is_name(name) {
            return Type::Other;
        }

        let constructed = self.type_name();
        if constructed.is_none() && self.peek() == name {
            self.take();
        }
        if self.accept("(") {
            return self.call(name, constructed);
        }
        let variable = self.scopes.iter().rev().find_map(|scope| scope.get(name));
        variable.cloned().unwrap_or_else(|| Type::of_built_in_variable(name))
    }

    /// Reads the arguments of a function or, with `constructed`, of a type's constructor.
    fn call(&mut self, name: &'a str, constructed: Option<Type<'a>>) -> Type<'a> {
        let mut arguments = Vec::new();
        while self.peek() != ")" {
            arguments.push(self.expression(ASSIGNMENT));
            if !self.accept(",") {
                break;
            }
        }
        self.accept(")");

        let kinds: Vec<_> = arguments.iter().map(|argument| argument.kind.clone()).collect();
        let signature = match constructed {
            Some(Type::Array(element)) => {
                Signature { parameters: vec![(*element).clone(); kinds.len()], result: Type::Array(element) }
            }
            Some(Type::Struct(_)) | None => {
                let overloads = self.functions.get(name).into_iter().flatten();
                let fitting = overloads.filter_map(|overload| Some((overload.conversions(&kinds)?, overload)));
                match fitting.min_by_key(|&(conversions, _)| conversions) {
                    Some((_, overload)) => overload.clone(),
                    None => Signature::built_in(name, &kinds),
                }
            }
            // A scalar, vector or matrix is made from numbers of any type.
            Some(result) => return result,
        };
        for (argument, parameter) in arguments.iter().zip(&signature.parameters) {
            self.convert(argument, parameter);
        }
        signature.result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `expected` is the result, with each conversion marked as in `«vec2(»value«)»`.
    fn assert_converts(expected: &str) {
        let source: String = expected.split(['«', '»']).step_by(2).collect();
        assert_eq!(with_explicit_conversions(&source), expected.replace(['«', '»'], ""));
    }

    #[test]
    fn integers_stay_whole_until_they_meet_a_float() {
        assert_converts("float x = «float(»1 / 2«)», y = x * «float(»-2«)» + «float(»7 % 4«)»; int i = 1 / 2 << 1;");
        assert_converts("ivec3 c; vec2 v = «vec2(»c.xy * 2«)» / 1e-3; bool b = «float(»c[0]«)» > .5 && c.z < 0xE + 1;");
        assert_converts("void f(int i) { gl_FragDepth *= i > 0 ? «float(»i++«)» : 0.5; if (i < 2) i = 3; }");
    }

    #[test]
    fn arguments_and_results_take_the_types_of_their_function() {
        assert_converts("float x = pow(«float(»2«)», clamp(0.5, «float(»0«)», «float(»max(1, 2)«)»));");
        assert_converts(
            "uniform sampler2D s; vec4 c = textureLod(s, 1.5 / «vec2(»textureSize(s, 0)«)», «float(»1«)»);",
        );
        assert_converts("float f(float x, in int i) { return «float(»i«)»; } float y = f(«float(»1«)», 2);");
        assert_converts("int g(float x); int g(int x); int i = g(1) + g(1.0);");
    }

    #[test]
    fn fields_elements_macros_and_inner_variables_have_their_own_types() {
        assert_converts("struct S { float a; int b[2]; }; void f(inout S s) { s.a = «float(»s.b[1]«)»; s.b[0] = 1; }");
        assert_converts("struct S { float a; int b; }; S s = S(«float(»1«)», 2); float c[1] = float[](«float(»3«)»);");
        assert_converts("#define N 4\n#define H (0.5 * «float(»N«)»)\n#if N > 1\nfloat x = H + «float(»N«)»;\n#endif");
        assert_converts("float x; void f() { { int x; x = 1; } x = «float(»1«)»; } int g(int x) { return x + 1; }");
    }

    #[test]
    fn what_cannot_be_understood_is_left_alone() {
        assert_converts("#define TWICE(x) (2 * x)\nint i = TWICE(3) + unknown * 2; } } ) é float");
        assert_converts(&"(-f([".repeat(50_000));
        let source = "struct S { float a; }; float f(S s, int i[2]) { for (;;) return s.a * (i[0] > 1 ? 2 : -3); }";
        for end in 0..source.len() {
            let converted = with_explicit_conversions(&source[..end]);
            assert_eq!(converted.replace("float(", "").replace(')', ""), source[..end].replace(')', ""));
        }
    }
}
