//! Progress displays come back as their last state.

use super::place::Place;

in_each!([made Made, one_shot OneShot] [displays_collapse_to_what_a_person_is_left_with]);

fn displays_collapse_to_what_a_person_is_left_with(place: Place) {
    let shell = place.open();
    shell.gives(r"for n in {1..1000}; do printf '\r%d/1000' $n; done; echo", "1000/1000\n", 0);
    // A spinner that erases itself, as npm's does.
    shell.gives(r"for c in - / '|'; do printf '%s\e[1G\e[0K' $c; sleep 0.02; done; echo added", "added\n", 0);
    // Lines that scroll away above a bar, as cargo's do.
    let cargo =
        r"for n in {1..100}; do printf '\e[KCompiling %d\nBuilding [%d]\r' $n $n; done; printf '\e[K'";
    shell.gives(cargo, &(1..=100).map(|n| format!("Compiling {n}\n")).collect::<String>(), 0);
    // Several rows that are redrawn in place, as docker's are.
    let rows = r"for n in {1..9}; do printf '\e[2Ka %d\n\e[2Kb %d\n' $n $n; sleep 0.01; ((n == 9)) || printf '\e[2A'; done";
    shell.gives(rows, "a 9\nb 9\n", 0);
    shell.gives(r"echo before; printf '\e[?1049hhidden\e[?1049l'; clear; echo after", "before\nafter\n", 0);
}
