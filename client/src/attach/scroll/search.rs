//! Finding the next match of what a person typed.

use regex::Regex;

use super::cache::{CharPos, Fetch, LineCache};

#[derive(Clone, Debug)]
pub struct SearchTerm {
    pub typed: String,
    pub regex: Regex,
    pub backward: bool,
}

impl SearchTerm {
    /// Case counts only where there is a capital, and what is no regular expression is taken literally.
    pub fn new(typed: &str, backward: bool) -> Option<Self> {
        let has_capital =
            typed.char_indices().any(|(at, c)| c.is_uppercase() && !typed[..at].ends_with('\\'));
        let flags = if has_capital { "" } else { "(?i)" };
        let compile = |pattern: &str| Regex::new(&format!("{flags}{pattern}")).ok();
        let regex =
            compile(typed).or_else(|| compile(&regex::escape(typed))).filter(|_| !typed.is_empty())?;
        Some(Self { typed: typed.into(), regex, backward })
    }

    /// The match after `from`, going round at the end of the history, and whether it did go round.
    pub fn next(
        &self,
        cache: &LineCache,
        from: CharPos,
        backward: bool,
    ) -> Result<Option<(CharPos, bool)>, Fetch> {
        let pick = |line, wanted: &dyn Fn(usize) -> bool| {
            let starts = self.regex.find_iter(&cache.text(line)?.text).map(|found| found.start());
            let mut starts = starts.filter(|at| wanted(*at));
            Ok(if backward { starts.last() } else { starts.next() }.map(|at| CharPos { line, at }))
        };
        if let Some(spot) = pick(from.line, &|at| if backward { at < from.at } else { at > from.at })? {
            return Ok(Some((spot, false)));
        }
        let (onward, around) = match backward {
            true => ((from.line > cache.first).then(|| from.line - 1), cache.last),
            false => (Some(from.line + 1), cache.first),
        };
        for (start, wrapped) in [(onward, false), (Some(around), true)] {
            if let Some(start) = start
                && let Some(line) = cache.find(Some(&self.regex), start, backward)?
            {
                return Ok(Some((pick(line, &|_| true)?.unwrap_or(CharPos { line, at: 0 }), wrapped)));
            }
        }
        Ok(None)
    }
}
