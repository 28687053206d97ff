//! The modifiers that compute a value from operands: comparisons, logic, matches and arithmetic.

use regex::RegexBuilder;

use super::MAX_LENGTH;

pub const NAMES: &[&str] = &["||", "&&", "!", "!!", "==", "!=", "<", ">", "<=", ">=", "m", "e", "a", "R"];

pub fn max_operands(name: &str) -> usize {
    match name {
        "||" | "&&" => usize::MAX,
        "!" | "!!" | "a" => 1,
        _ => 2,
    }
}

pub fn is_true(value: &str) -> bool {
    !value.is_empty() && value != "0"
}

/// Whether `text` matches a pattern with `*`, `?` and `[]`.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    // The library gives `**` a meaning of its own, for directories.
    let mut chars: Vec<char> = pattern.chars().collect();
    chars.dedup_by(|a, b| *a == '*' && *b == '*');
    glob::Pattern::new(&String::from_iter(chars)).map_or(pattern == text, |pattern| pattern.matches(text))
}

/// Gives `None` where the operands do not fit the operator.
pub fn apply(name: &str, arguments: &[String], operands: &[String]) -> Option<String> {
    let argument = |index: usize| arguments.get(index).map_or("", String::as_str);
    let holds = match (name, operands) {
        ("||", _) => operands.iter().any(|operand| is_true(operand)),
        ("&&", _) => operands.iter().all(|operand| is_true(operand)),
        ("!", [operand]) => !is_true(operand),
        ("!!", [operand]) => is_true(operand),
        ("a", [code]) => {
            return code
                .parse()
                .ok()
                .and_then(char::from_u32)
                .filter(|c| matches!(c, ' '..='~'))
                .map(Into::into);
        }
        ("R", [text, count]) => {
            return Some(text.repeat(count.parse::<usize>().ok()?.min(MAX_LENGTH / text.len().max(1))));
        }
        ("m", [pattern, text]) => matches(pattern, text, argument(0)),
        ("e", [a, b]) => return calculate(argument(0), argument(1).contains('f'), argument(2), a, b),
        (_, [a, b]) => compare(name, a, b)?,
        _ => return None,
    };
    Some(u8::from(holds).to_string())
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<bool> {
    Some(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    })
}

fn matches(pattern: &str, text: &str, flags: &str) -> bool {
    match (flags.contains('r'), flags.contains('i')) {
        (true, any_case) => RegexBuilder::new(pattern)
            .case_insensitive(any_case)
            .build()
            .is_ok_and(|regex| regex.is_match(text)),
        (false, true) => glob_matches(&pattern.to_lowercase(), &text.to_lowercase()),
        (false, false) => glob_matches(pattern, text),
    }
}

fn calculate(operator: &str, fractions: bool, digits: &str, a: &str, b: &str) -> Option<String> {
    let whole = |number: f64| if fractions { number } else { number.trunc() + 0.0 };
    let number = |text: &str| if text.is_empty() { Some(0.0) } else { text.trim().parse().ok().map(whole) };
    let (a, b) = (number(a)?, number(b)?);
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" | "%%" | "m" => a % b,
        _ => f64::from(u8::from(compare(operator, a, b)?)),
    };
    let digits = usize::from(digits.parse::<u8>().unwrap_or(if fractions { 2 } else { 0 }));
    Some(format!("{:.digits$}", whole(result)))
}
