//! Which column of a table is which.

use crate::desk::Desk;

const MATCH: &str = "X,Y,Z,hp,timestamp,player_name,map_name\n10,5,0,9,0,red,yard\n14,5,4,9,0.1,red,yard\n30,9,2,8,0,blue,yard\n";

/// The rows of `--positions --with-z`.
fn places(desk: &Desk, world: &str) -> Vec<String> {
    let ran = desk.run(&format!("run {world} --ticks 3 --positions - --with-z --verify")).ok();
    ran.out.lines().skip(1).map(String::from).collect()
}

#[test]
fn a_direct_run_takes_the_usual_names_and_says_so() {
    let desk = Desk::new();
    desk.file("t.csv", "zone,npc_id,pos_x,Loc Y\ndunes,7,1,2\n");
    assert_eq!(desk.spawned("t.csv"), ["7-1,dunes,1,2"]);
    desk.run("check t.csv").fails(0, &["note", "--columns x=pos_x,y=loc_y,map=zone,kind=npc_id"]);
    desk.file("t.csv", MATCH)
        .run("check t.csv")
        .fails(0, &["read as a trace", "time=timestamp,name=player_name,map=map_name"]);
    assert_eq!(desk.spawned("t.csv"), ["blue,yard,30,9", "red,yard,10,5"]);
}

#[test]
fn a_scenario_reads_a_table_as_a_direct_run_does() {
    let desk = Desk::new();
    desk.file("t.csv", "zone,class,x,y,site\ndunes,orc,1,2,oasis\n").file("w.toml", "spawns = ['t.csv']\n");
    assert_eq!(desk.spawned("w.toml"), ["orc-1,dunes,1,2"]);
    desk.run("check w.toml").fails(0, &["note: t.csv:1", "map=zone,kind=class"]);
    desk.file("w.toml", "spawns = ['t.csv']\ncolumns = { map = 'Site' }\n");
    assert_eq!(desk.spawned("w.toml"), ["orc-1,oasis,1,2"]);
    assert_eq!(desk.spawned("w.toml --columns map=class,x=y,y=x"), ["monster-1,orc,2,1"]);
    desk.run("check w.toml --columns level=zone").fails(2, &["t.csv:2", "`level`"]);
    desk.file("t.csv", MATCH).file("w.toml", "traces = ['t.csv']\n");
    assert_eq!(desk.spawned("w.toml"), ["blue,yard,30,9", "red,yard,10,5"]);
}

#[test]
fn a_mapping_that_cannot_hold_is_refused() {
    let desk = Desk::new();
    desk.file("t.csv", "zone,x,y\na,1,2\n");
    desk.run("run t.csv --columns map=zome").fails(2, &["did you mean `zone`?"]);
    desk.run("run t.csv --columns mapp=zone").fails(2, &["did you mean `map`?"]);
    desk.file("w.toml", "spawns = ['t.csv']\n[columns]\nmap = 'area'\n")
        .run("run w.toml")
        .fails(2, &["w.toml:3", "`area`"]);
}

#[test]
fn any_setting_is_read_by_its_name_or_from_the_column_that_is_mapped() {
    let desk = Desk::new();
    desk.file("t.csv", "name,x,y,z,vertical,reach_up\nowl,0,0,3,0,9\nrat,0,0,0,,\n");
    let is_bounded = |flags| {
        desk.run(&format!("explain t.csv --up z {flags} --tick 1 owl rat")).ok().out.contains("NO   height")
    };
    assert_eq!(["", "--columns vertical=reach_up"].map(is_bounded), [true, false]);
}

#[test]
fn the_height_is_the_axis_that_is_named() {
    let desk = Desk::new();
    desk.file(
        "t.dat",
        "name\tterrain\tx\ty\tz\nTEXT\tTEXT\tREAL\tREAL\tREAL\nv1\tdunes\t-11.9\t-0.9\t15.6\n",
    );
    desk.run("check t.dat").fails(0, &["warning", "say which with --up"]);
    assert_eq!(places(&desk, "t.dat"), ["1,v1,dunes,-11.9,-0.9,0"]);
    assert_eq!(places(&desk, "t.dat --up z"), ["1,v1,dunes,-11.9,-0.9,15.6"]);
    assert_eq!(places(&desk, "t.dat --up y"), ["1,v1,dunes,-11.9,15.6,-0.9"]);

    assert_eq!(
        places(desk.file("w.toml", "spawns = ['t.dat']\nup = 'y'\n"), "w.toml"),
        ["1,v1,dunes,-11.9,15.6,-0.9"]
    );
    assert_eq!(
        places(desk.file("t.csv", MATCH), "t.csv --up z"),
        ["1,blue,yard,30,9,2", "1,red,yard,10,5,0", "2,red,yard,12,5,2", "3,red,yard,14,5,4"]
    );
    desk.file("t.csv", MATCH.replace(",4,", ",4e9,"))
        .run("check t.csv --up z")
        .fails(2, &["t.csv:3", "limit"]);
}

#[test]
fn a_trace_is_never_taken_for_monsters_silently() {
    let desk = Desk::new();
    for table in [
        "ms,id,x,y\n0,1,1,1\n50,1,2,2\n",
        "clock,player,x,y\n0,a,1,1\n",
        "time,type,id,x,y\n0,pc,1,1,1\n1,pc,1,2,2\n",
    ] {
        desk.file("t.csv", table).run("check t.csv").fails(0, &["warning: t.csv:1", "if it is a trace"]);
    }
    assert!(desk.run("run t.csv --columns time").ok().out.contains("0 monsters, 1 player"));
    desk.file("w.toml", "spawns = ['t.csv']\n")
        .run("check w.toml")
        .fails(0, &["warning", "move it to `traces`"]);
    desk.file("t.csv", "time,name,class,x,y\n0,a,mage,1,1\n1,a,mage,2,2\n")
        .run("check t.csv")
        .fails(0, &["read as a trace"]);
}
