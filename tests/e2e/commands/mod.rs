//! Running commands, waiting for them and answering them, in real shells and with real programs.

/// Makes a test of each claim, a function of a [`place::Place`], for each of the places.
macro_rules! in_each {
    ([$($module:ident $place:ident),*] $claims:tt) => {
        $(mod $module { in_each!(@tests $place $claims); })*
    };
    (@tests $place:ident [$($claim:ident),* $(,)?]) => {$(
        #[test]
        fn $claim() {
            super::$claim(crate::commands::place::Place::$place);
        }
    )*};
}

mod crowd;
mod deadlines;
mod exact;
mod grep;
mod input;
mod lasting;
mod lines;
mod log;
mod matrix;
mod nested;
mod pipes;
mod place;
mod programs;
mod progress;
mod results;
mod several;
mod shared;
mod startup;
mod states;
mod sudo;
mod waits;
