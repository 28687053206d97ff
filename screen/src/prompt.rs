//! Undoing at a shell's prompt what a program turned on, and then died or forgot to turn off.

use pterm_proto::record;
use pterm_proto::view::Modes;

use super::terminal::{CursorState, Terminal, TerminalSettings};

record! {
    /// The modes that a shell or its start-up files may want for themselves.
    pub lenient struct ShellModes {
        modes: Modes,
        grapheme_mode: bool,
        reports_theme: bool,
    }
}

impl Terminal {
    /// Resets the modes if a mark with this payload says that a command is over: the end of a staged
    /// command, or a prompt that is not the last one drawn again.
    pub fn reset_after_command(&mut self, payload: &str) {
        let (mut fields, settings) = (payload.split(';'), &mut self.settings);
        match (fields.next(), fields.nth(1)) {
            (Some("A"), serial) if payload != settings.last_prompt_mark => {
                settings.last_prompt_mark = payload.into();
                if settings.shell_modes.is_none() || serial == Some("1") && !settings.modes.alternate {
                    let TerminalSettings { modes, grapheme_mode, reports_theme, .. } = *settings;
                    settings.shell_modes = Some(ShellModes { modes, grapheme_mode, reports_theme });
                } else {
                    self.reset_program_modes();
                }
            }
            (Some("D"), _) => self.reset_program_modes(),
            _ => {}
        }
    }

    /// Keeps what people set on purpose from a command line: colours, tab stops, the title and the
    /// cursor's shape. Line editors turn bracketed paste on just before their prompt, so that stays too.
    fn reset_program_modes(&mut self) {
        self.abandon_alternate();
        self.drop_stale_margins();
        let (settings, cursor) = (&mut self.settings, &mut self.buffer.cursor);
        let (now, shell) = (settings.modes, settings.shell_modes.clone().unwrap_or_default());
        let own = shell.modes;
        settings.modes = Modes::default()
            .cursor_shape(now.cursor_shape)
            .bracketed_paste(now.bracketed_paste)
            .cursor_keys(now.cursor_keys && own.cursor_keys)
            .keypad(now.keypad && own.keypad)
            .focus(now.focus && own.focus)
            .kitty_keys(now.kitty_keys & own.kitty_keys)
            .modify_other_keys(now.modify_other_keys.min(own.modify_other_keys));
        if now.mouse == own.mouse {
            (settings.modes.mouse, settings.modes.mouse_encoding) = (own.mouse, own.mouse_encoding);
        }
        if own.kitty_keys == 0 {
            settings.pushed_keys.clear();
        }
        settings.hidden_keys.clear();
        settings.grapheme_mode &= shell.grapheme_mode;
        settings.reports_theme &= shell.reports_theme;
        settings.side_margins = false;
        (settings.synchronizing, settings.no_autowrap) = (false, false);
        (settings.insert_mode, settings.newline_mode) = (false, false);
        settings.hints.progress = None;
        *cursor = CursorState::default().row(cursor.row).col(cursor.col).wrap_pending(cursor.wrap_pending);
    }
}
