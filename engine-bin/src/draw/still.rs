//! One map in one tick, as SVG.

use std::fmt::Write;

use ninegrid::{Aspect, Engine, EntityInfo, EntityKind, GroupInfo, MapId, Snapshot};

use crate::input::Landscape;
use crate::session::Session;
use crate::text::{counted, printable, xml_escaped};

type Point = [f32; 2];

const WIDTH: f64 = 960.0;
const TALLEST: f64 = 900.0;
const MARGIN: f64 = 24.0;
const HEADING: f64 = 56.0;
const LEGEND: f64 = 116.0;
const LONGEST_NAME: usize = 60;
/// With more entities than this, names and radii would hide the groups.
const MOST_DETAILED: usize = 60;

/// The colours are Okabe and Ito's, which stay apart in colour blindness; shapes differ too.
const STYLE: &str = "text{font:13px system-ui,sans-serif;fill:#26303b}.title{font-size:18px;font-weight:600}\
.name{font-size:11px;text-anchor:middle;paint-order:stroke;stroke:#fbfaf7;stroke-width:3px}\
.ground{fill:#fbfaf7;stroke:#9aa3ad}.piece{fill:none;stroke:#c9ced4}.wall{fill:#4a5563;shape-rendering:crispEdges}\
.barrier{fill:#56b4e9;fill-opacity:.45}.screen{fill:#7a9a5b;fill-opacity:.55}\
.alert{fill:none;stroke:#b9a371;stroke-dasharray:6 4}.lit{fill:#e69f00;fill-opacity:.09;stroke:#c98a00;stroke-width:1.5}\
.bounds{fill:none;stroke:#009e73}.hull{fill:#009e73;fill-opacity:.2;stroke:#009e73;stroke-linejoin:round}\
.radius{fill:#d55e00;fill-opacity:.08;stroke:#d55e00;stroke-opacity:.35}.spotted{stroke:#d55e00;stroke-width:2}\
.floor{stroke:#fbfaf7;stroke-width:.4}.faint{opacity:.18}.route{fill:none;stroke:#26303b;stroke-dasharray:4 3}\
.monster{fill:#d55e00}.player{fill:#0072b2}.object{fill:#cc79a7}";

/// From map units to pixels. Positions are scaled here, since SVG viewers round large coordinates.
struct Frame {
    origin: [f64; 2],
    scale: f64,
    size: [f64; 2],
}

impl Frame {
    fn new([x0, y0, x1, y1]: [f32; 4]) -> Self {
        let extent = [x1 - x0, y1 - y0].map(|side| f64::from(side).max(1e-9));
        let scale = ((WIDTH - 2.0 * MARGIN) / extent[0]).min(TALLEST / extent[1]);
        Self { origin: [x0.into(), y0.into()], scale, size: extent.map(|side| side * scale) }
    }

    fn at(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|axis| (f64::from(point[axis]) - self.origin[axis]) * self.scale)
    }

    fn points(&self, corners: &[[f32; 3]]) -> String {
        Vec::from_iter(
            corners.iter().map(|&[x, y, _]| self.at([x, y])).map(|[x, y]| format!("{x:.1},{y:.1}")),
        )
        .join(" ")
    }

    fn rect(&self, class: &str, [x0, y0, x1, y1]: [f32; 4]) -> String {
        let ([x, y], [right, bottom]) = (self.at([x0, y0]), self.at([x1, y1]));
        format!(
            r#"<rect class="{class}" x="{x:.2}" y="{y:.2}" width="{:.2}" height="{:.2}"/>"#,
            right - x,
            bottom - y
        ) + "\n"
    }
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let half = |points: &mut dyn Iterator<Item = &[f64; 2]>| {
        let mut chain: Vec<[f64; 2]> = Vec::new();
        for &next in points {
            while matches!(chain[..], [.., a, b] if (b[0] - a[0]) * (next[1] - a[1]) <= (b[1] - a[1]) * (next[0] - a[0]))
            {
                chain.pop();
            }
            chain.push(next);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

fn marker(kind: EntityKind, [x, y]: [f64; 2], size: f64, title: &str) -> String {
    let path = match kind {
        EntityKind::Player => format!(
            "M{:.2} {y:.2}a{size} {size} 0 1 0 {} 0a{size} {size} 0 1 0 -{} 0",
            x - size,
            2.0 * size,
            2.0 * size
        ),
        EntityKind::Monster => {
            format!("M{x:.2} {:.2}l{s} {s}l-{s} {s}l-{s} -{s}z", y - 1.25 * size, s = 1.25 * size)
        }
        _ => format!("M{:.2} {:.2}h{s}v{s}h-{s}z", x - size * 0.75, y - size * 0.75, s = 1.5 * size),
    };
    format!("<path class=\"{kind}\" d=\"{path}\"><title>{title}</title></path>\n")
}

/// Its radius or cone, as far as the engine finds each line clear.
fn senses(frame: &Frame, engine: &Engine, monster: &EntityInfo) -> Option<String> {
    let (radius, rays) = (monster.radius?, (monster.fov / 2.0).ceil().max(1.0));
    let ends = (0..=rays as u32).map(|ray| {
        let (sin, cos) =
            libm::sincosf((monster.facing + (ray as f32 / rays - 0.5) * monster.fov).to_radians());
        let at = |length: f32| [monster.position[0] + length * cos, monster.position[1] + length * sin];
        let is_clear = |length| {
            let [x, y] = at(length);
            let floor = engine.floor(monster.map, [x, y, monster.z]).ok().flatten();
            engine
                .line_of_sight(monster.map, monster.point, [x, y, floor.unwrap_or(monster.z)])
                .unwrap_or(false)
        };
        let further = |clear: f32, halving| {
            Some(clear + radius * 0.5f32.powi(halving)).filter(|&length| is_clear(length)).unwrap_or(clear)
        };
        at(if is_clear(radius) { radius } else { (1..=12).fold(0.0, further) })
    });
    let corners = ends.chain((monster.fov < 360.0).then_some(monster.position)).map(|at| frame.at(at));
    let points = Vec::from_iter(corners.map(|[x, y]| format!("{x:.1},{y:.1}"))).join(" ");
    Some(format!("<polygon class=\"radius\" points=\"{points}\"/>\n"))
}

/// Kept on the page, which reaches `room` past each side of the map.
fn label(frame: &Frame, entity: &ninegrid::Entity, name: &str, room: f64) -> String {
    let name =
        name.char_indices().nth(LONGEST_NAME).map_or(name.into(), |(end, _)| format!("{}…", &name[..end]));
    // No letter is wider than the font's size.
    let half = (5.5 * printable(&name).chars().count() as f64).min(WIDTH / 2.0);
    let [x, y] = frame.at(entity.position);
    let below = if entity.kind == EntityKind::Player || y < 12.0 { 17.0 } else { -9.0 };
    let (x, y) = (x.max(half - room).min(frame.size[0] + room - half), y + below);
    format!("<text class=\"name\" x=\"{x:.2}\" y=\"{y:.2}\">{}</text>\n", xml_escaped(&name))
}

fn group(frame: &Frame, group: &GroupInfo, snapshot: &Snapshot) -> String {
    let posts = group
        .members
        .iter()
        .filter_map(|member| snapshot.get(member.id()))
        .map(|monster| frame.at(monster.position));
    let hull: Vec<_> = convex_hull(posts.collect()).iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect();
    let alert = frame.rect(if group.intruders.is_empty() { "alert" } else { "lit" }, group.alert_area);
    format!(
        "{alert}{}<polygon class=\"hull\" points=\"{}\"/>\n",
        frame.rect("bounds", group.bounds),
        hull.join(" ")
    )
}

/// The lines between pieces, and how many pieces lie between two lines.
fn pieces(frame: &Frame, piece_size: f32) -> (String, u64) {
    let mut every = 1;
    while f64::from(piece_size) * every as f64 * frame.scale < 8.0 {
        every *= 2;
    }
    let (step, mut path) = (f64::from(piece_size) * every as f64, String::new());
    for axis in 0..2 {
        let first = (frame.origin[axis] / step).ceil();
        for at in (0..)
            .map(|index| ((first + f64::from(index)) * step - frame.origin[axis]) * frame.scale)
            .take_while(|&at| at <= frame.size[axis])
        {
            _ = if axis == 0 {
                write!(path, "M{at:.2} 0V{:.2}", frame.size[1])
            } else {
                write!(path, "M0 {at:.2}H{:.2}", frame.size[0])
            };
        }
    }
    (format!("<path class=\"piece\" d=\"{path}\"/>\n"), every)
}

fn legend(top: f64) -> String {
    let swatch = |class| format!(r#"<rect class="{class}" x="-9" y="-6" width="18" height="12"/>"#);
    let entries = [
        (marker(EntityKind::Monster, [0.0; 2], 4.0, "monster"), "monster post"),
        (r#"<polygon class="hull" points="-9,5 -2,-6 9,-2 5,6"/>"#.into(), "convex hull"),
        (swatch("bounds"), "bounding rectangle"),
        (swatch("alert"), "alert rectangle"),
        (swatch("lit"), "with an intruder"),
        (swatch("piece"), "map piece"),
        (marker(EntityKind::Player, [0.0; 2], 4.0, "player"), "player"),
        (marker(EntityKind::Object, [0.0; 2], 4.0, "object"), "object"),
        (r#"<circle class="radius" r="8"/>"#.into(), "radius or cone"),
        (r#"<path class="spotted" d="M-9 0H9"/>"#.into(), "has spotted"),
        (swatch("wall"), "wall"),
        (swatch("barrier"), "barrier"),
        (swatch("screen"), "screen"),
        (r#"<path class="route" d="M-9 0H9"/>"#.into(), "route"),
    ];
    let entry = |(index, (shape, label)): (usize, (String, &str))| {
        let (x, y) = (MARGIN + 9.0 + (index % 4) as f64 * 200.0, top + 24.0 + (index / 4) as f64 * 24.0);
        format!("<g transform=\"translate({x} {y:.0})\">{shape}<text x=\"16\" y=\"4.5\">{label}</text></g>\n")
    };
    format!("<g id=\"legend\">\n{}</g>\n", entries.into_iter().enumerate().map(entry).collect::<String>())
}

/// One storey of a landscape, with those under it faint.
fn floors(frame: &Frame, landscape: &Landscape, storey: usize) -> String {
    let polygon = |corners: &Vec<[f32; 3]>| {
        let faint = if landscape.storey_of(corners) < storey { " faint" } else { "" };
        let lightness = 86.0 - 34.0 * landscape.shade_of(corners);
        format!(
            "<polygon class=\"floor{faint}\" fill=\"hsl(38,28%,{lightness:.0}%)\" points=\"{}\"/>\n",
            frame.points(corners)
        )
    };
    landscape.polygons.iter().filter(|corners| landscape.storey_of(corners) <= storey).map(polygon).collect()
}

/// What is cut to the map's edge, and the figures and names, which may reach past it.
fn panel(
    session: &Session,
    snapshot: &Snapshot,
    (map, frame): (MapId, &Frame),
    groups: &[GroupInfo],
    storey: usize,
) -> ninegrid::Result<[String; 2]> {
    let (engine, names, landscape) = (&session.engine, &session.names, session.landscape(map));
    let (info, is_here) = (engine.map_info(map)?, |z| landscape.is_none_or(|it| it.storey_at(z) == storey));
    let entities: Vec<_> =
        snapshot.entities().filter(|entity| entity.map == map && is_here(entity.z)).collect();
    let detailed = entities.len() <= MOST_DETAILED;

    let mut body = frame.rect("ground", info.bounds);
    body.extend(landscape.map(|landscape| floors(frame, landscape, storey)));
    body += &pieces(frame, info.piece_size).0;
    let has_member_here = |group: &&GroupInfo| {
        group.members.iter().any(|it| snapshot.get(it.id()).is_some_and(|it| is_here(it.z)))
    };
    body.extend(groups.iter().filter(has_member_here).map(|each| group(frame, each, snapshot)));
    for entity in entities.iter().filter(|_| detailed) {
        body.extend(senses(frame, engine, &engine.entity_info(entity.id)?));
    }
    let walls = engine.walls(map)?;
    for (class, aspect) in [("barrier", Aspect::Walking), ("screen", Aspect::Sight)] {
        let rects = Some(engine.obstacles(map, aspect)?).filter(|rects| *rects != walls);
        body.extend(rects.into_iter().flatten().map(|rect| frame.rect(class, rect)));
    }
    body.extend(walls.into_iter().map(|wall| frame.rect("wall", wall)));
    for entity in snapshot.entities().filter(|entity| entity.map == map) {
        let route = [vec![entity.point], engine.route_of(entity.id)?].concat();
        if route.len() > 1 && route.iter().any(|corner| is_here(corner[2])) {
            _ = writeln!(body, r#"<polyline class="route" points="{}"/>"#, frame.points(&route));
        }
        for subject in
            snapshot.spotted_by(entity.id)?.filter(|subject| is_here(entity.z) || is_here(subject.z))
        {
            let [[x, y], [to_x, to_y]] = [entity.position, subject.position].map(|at| frame.at(at));
            _ = writeln!(body, r#"<path class="spotted" d="M{x:.2} {y:.2}L{to_x:.2} {to_y:.2}"/>"#);
        }
    }
    let size = match entities.len() {
        ..=MOST_DETAILED => 4.0,
        count => {
            if count < 2000 {
                2.0
            } else {
                1.0
            }
        }
    };
    let (mut figures, left) = (String::new(), (WIDTH - frame.size[0]) / 2.0);
    for entity in &entities {
        figures += &marker(entity.kind, frame.at(entity.position), size, &xml_escaped(names.of(entity.tag)));
        figures.extend(detailed.then(|| label(frame, entity, names.of(entity.tag), left)));
    }
    Ok([body, figures])
}

/// A map with several storeys gets a panel for each, from the lowest on.
pub fn still(session: &Session, snapshot: &Snapshot, map: MapId) -> ninegrid::Result<String> {
    let (engine, names) = (&session.engine, &session.names);
    let info = engine.map_info(map)?;
    let (frame, groups) = (
        Frame::new(info.bounds),
        Vec::from_iter(engine.groups()?.into_iter().filter(|group| group.map == map)),
    );
    let (storeys, every) =
        (session.landscape(map).map_or(&[0.0; 2][..], |it| &it.storeys), pieces(&frame, info.piece_size).1);
    let (mut panels, mut top, [width, height]) = (String::new(), HEADING, frame.size);
    for (storey, heights) in storeys.windows(2).enumerate() {
        let ([body, figures], left) =
            (panel(session, snapshot, (map, &frame), &groups, storey)?, (WIDTH - width) / 2.0);
        if storeys.len() > 2 {
            _ = writeln!(
                panels,
                r#"<text x="{left:.2}" y="{:.0}">floor {}: z from {:.1} to {:.1}</text>"#,
                top + 20.0,
                storey + 1,
                heights[0],
                heights[1]
            );
            top += 28.0;
        }
        _ = writeln!(
            panels,
            "<svg x=\"{left:.2}\" y=\"{top:.0}\" width=\"{width:.2}\" height=\"{height:.2}\">\n{body}</svg>"
        );
        _ = writeln!(panels, "<g transform=\"translate({left:.2} {top:.0})\">\n{figures}</g>");
        top += height;
    }

    let ([x0, y0, x1, y1], title) = (info.bounds, xml_escaped(names.of_map(map)));
    let count = |kind: EntityKind| {
        counted(
            snapshot.entities().filter(|entity| entity.map == map && entity.kind == kind).count() as u64,
            kind.name(),
        )
    };
    let coarse = if every > 1 { format!(", drawn {every} to a square") } else { String::new() };
    let caption = format!(
        "tick {}; {} x {}; {} in {}; {}; pieces of {}{coarse}",
        snapshot.tick(),
        x1 - x0,
        y1 - y0,
        count(EntityKind::Monster),
        counted(groups.len() as u64, "group"),
        count(EntityKind::Player),
        info.piece_size
    );
    let total = (top + LEGEND).ceil();
    Ok(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{total}" viewBox="0 0 {WIDTH} {total}">
<title>{title}</title>
<style>{STYLE}</style>
<rect width="100%" height="100%" fill="#fff"/>
<text class="title" x="{MARGIN}" y="26">{title}</text>
<text x="{MARGIN}" y="45">{caption}</text>
{panels}{}</svg>
"##,
        legend(top)
    ))
}
