use super::*;

/// Has these variables, and two windows of which the second is current.
struct Fixed<'a>(&'a [(&'a str, &'a str)]);

impl Variables for Fixed<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).into())
    }

    fn for_each(&self, _: char, visit: &mut dyn FnMut(&dyn Variables, bool)) {
        visit(&Fixed(&[("window_index", "1"), ("window_name", "vi")]), false);
        visit(&Fixed(&[("window_index", "2")]), true);
    }
}

#[test]
fn formats_expand_as_in_tmux() {
    let variables = Fixed(&[
        ("pane_id", "%3"),
        ("off", "0"),
        ("path", "/a/b c"),
        ("@wide", "日本語"),
        ("@format", "<#D>"),
        ("@loop", "#{E:@loop}#{E:@loop}"),
    ]);
    for (format, expected) in [
        ("#D #{pane_id} #{nothing}|## #, #} #Z #", "%3 %3 |# , } #Z #"),
        ("#[fg=red] ##[x] #(touch x)|#{open", "#[fg=red] ##[x] |"),
        ("#{?pane_id,a#,b,c} #{?off,a,#{?nothing,b,c}} #{?off,a,pane_id,b,c}|#{?off,a}", "a,b c b|"),
        ("#{==:#D,%3}#{!=:a,a}#{<:a,b}#{&&:1,#{off}}#{||:0,0,x}#{!:0}", "101011"),
        ("#{m:*/b[ x]?,#{path}}#{m/ri:^/A,#{path}}#{m:x,y}", "110"),
        ("#{b:path}|#{d:path}|#{q:path}|#{n:@wide} #{w:@wide}", "b c|/a|/a/b\\ c|9 6"),
        ("#{=3:@wide} #{=/-4/..:@wide} #{p4:pane_id}|#{p-4:pane_id}", "日 ..本語 %3  |  %3"),
        (r"#{s/(a)/\1\1/;s|/|-|:path}", "-aa-b c"),
        ("#{e|+|:1,2} #{e|/|f|3:1,3} #{e|>:10,9} #{a:65} #{R:ab,2}", "3 0.333 1 A abab"),
        ("#{@format} #{E:@format} #{l:#{a}}", "<#D> <%3> #{a}"),
        ("#{W:#I ,[#I]} #{N:vi}#{N:ed}", "1 [2] 10"),
        ("#{E:@loop}", ""),
    ] {
        assert_eq!(expand(format, &variables, Reader::Plain), expected, "{format}");
    }
}

#[test]
fn a_title_is_never_read_as_a_format() {
    let variables = Fixed(&[("pane_title", "#{pane_id}%H"), ("pane_id", "%3")]);
    for format in ["#T", "#{E:pane_title}", "#{T:#{pane_title}}", "#{?pane_id,#T,}"] {
        assert_eq!(expand(format, &variables, Reader::Plain), "#{pane_id}%H", "{format}");
    }
}

#[test]
fn a_title_stays_text_in_a_shell_command() {
    let title = r#"a'; echo b; ' "$(echo c)" `echo d` \ ) *"#;
    for command in [
        "printf %s #T",
        "printf %s '#T'",
        "printf %s \"#{pane_title}\"",
        "printf %s #{q:pane_title}",
        "printf %s '#{q:pane_title}'",
        "#{?pane_title,printf %s '#{=99:#{pane_title}}',}",
        "printf %s \"$(printf %s '#T')\"",
        "x=`printf %s '#T'`; printf %s \"$x\"",
    ] {
        let script = expand(command, &Fixed(&[("pane_title", title)]), Reader::Shell);
        let output = std::process::Command::new("/bin/sh").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), title, "{script}");
    }
}
