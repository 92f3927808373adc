//! `plot` and the data of `--replay`. The page itself is tested in a browser, in `tests/viewer`.

use serde_json::Value;

use crate::desk::{Desk, FIELD};

const HOSTILE: &str = "[[monster]]\nname = \"</script><b>&\\u0001\"\nat = [1, 1]\n";

fn recording(desk: &Desk, arguments: &str) -> Value {
    desk.run(&format!("run {arguments} --replay r.html")).ok();
    let page = desk.read("r.html");
    assert_eq!(page.matches("</script>").count(), 2);
    serde_json::from_str(page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap())
        .unwrap()
}

#[test]
fn a_plot_has_the_group_its_hull_and_a_legend() {
    let svg = Desk::new().run("plot camp.toml -o - --tick 120").ok().out;
    let document = roxmltree::Document::parse(&svg).unwrap();
    let drawn = |class| {
        document.descendants().filter(move |node| {
            node.attribute("class") == Some(class)
                && node.ancestors().all(|above| above.attribute("id") != Some("legend"))
        })
    };
    assert_eq!(
        ["monster", "player", "bounds", "lit", "alert", "spotted", "piece"].map(|class| drawn(class).count()),
        [5, 2, 1, 1, 0, 1, 1]
    );
    assert_eq!(drawn("hull").next().unwrap().attribute("points").unwrap().split(' ').count(), 5);
    assert!(svg.contains("convex hull"));
    Desk::new().run("plot camp.toml -o - --map cmap").fails(2, &["did you mean `camp`?"]);
}

#[test]
fn names_stay_text_in_pictures() {
    let desk = Desk::new();
    let svg = desk.file("w.toml", format!("{FIELD}{HOSTILE}")).run("plot w.toml -o -").ok().out;
    assert!(
        roxmltree::Document::parse(&svg)
            .unwrap()
            .descendants()
            .any(|node| node.text() == Some("</script><b>&\\u{1}"))
    );
    assert_eq!(recording(&desk, "w.toml")["entities"][0][0], "</script><b>&\u{1}");
}

#[test]
fn a_replay_holds_the_events_and_doors_and_can_be_narrowed() {
    let desk = Desk::new();
    let whole = recording(&desk, "stealth.toml");
    assert_eq!(
        whole["events"].as_array().unwrap().len(),
        5 * desk.run("run stealth.toml --events -").json().len()
    );
    assert!(whole["maps"][0]["walls"].as_array().unwrap().iter().any(|wall| wall[1] == 59 && wall[2] == 118));
    let late = recording(&desk, "pack.toml --replay-from 100 --ticks 109 --replay-map forest");
    assert_eq!([&late["firstTick"], &late["ticks"], &late["events"][0]], [100, 10, -1]);
}

#[test]
fn a_plot_keeps_names_whole_and_stops_cones_at_walls() {
    let desk = Desk::new();
    let (left, right) = ("a".repeat(30), "W".repeat(30));
    let monsters = format!(
        "[[monster]]\nname = '{left}'\nat = [0, 0]\n[[monster]]\nname = '{right}'\nat = [100, 50]\nradius = 60\n"
    );
    let svg = desk
        .file("w.toml", format!("{FIELD}screens = [[80, 0, 81, 100]]\n{monsters}"))
        .run("plot w.toml -o -")
        .ok()
        .out;
    let document = roxmltree::Document::parse(&svg).unwrap();
    let of_class = |class| document.descendants().filter(move |node| node.attribute("class") == Some(class));
    for name in of_class("name") {
        // An inner <svg> would clip it, and no letter is wider than the font's size.
        let (x, width) = (name.attribute("x").unwrap().parse::<f64>().unwrap(), 11.0 * 30.0);
        assert!(
            name.parent().unwrap().has_tag_name("g") && x - width / 2.0 >= -30.0 && x + width / 2.0 <= 930.0,
            "{x}"
        );
    }
    let outline = of_class("radius").nth(1).unwrap().attribute("points").unwrap();
    let nearest = outline
        .split(' ')
        .map(|point| point.split(',').next().unwrap().parse::<f64>().unwrap())
        .fold(f64::MAX, f64::min);
    assert!((nearest - 81.0 * 9.0).abs() < 1.0, "{nearest}");
}
