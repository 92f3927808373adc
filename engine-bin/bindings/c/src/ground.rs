//! The ground of a map: the host's own, or a grid of heights.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use ninegrid::Heights;

use crate::status::{Result, Status, array, bad_argument, check_pointer, guard, out};
use crate::values::{Area, Point, Point3};

/// The floors and geometry of a level. Give it to maps with ng_on_ground(), and in the same way to an engine that is to
/// take saves of such maps. Any number of maps and engines can share one.
pub struct GroundHandle(pub(crate) Arc<dyn ninegrid::Ground>);

/// What a ground is asked for a route.
#[repr(C)]
pub struct RouteQuery {
    pub from: Point3,
    pub to: Point3,
    /// If the goal cannot be got to, an end within this distance of it may do.
    pub reach: f32,
    /// The map's walls, barriers and shut doors. A route that crosses one counts as none.
    pub walls: *const Area,
    pub wall_count: usize,
    /// For each wall, the lowest (x) and the highest (y) that a walker's feet are barred at. Most are infinite.
    pub wall_heights: *const Point,
    /// One for each corner that there is room for, all false. Set those to which an off-mesh link leads.
    pub links: *mut bool,
}

struct Callbacks {
    fingerprint: u64,
    context: *mut c_void,
    height: unsafe extern "C" fn(*mut c_void, Point, f32, *mut f32) -> i32,
    is_clear: unsafe extern "C" fn(*mut c_void, Point3, Point3) -> i32,
    route: Option<unsafe extern "C" fn(*mut c_void, *const RouteQuery, *mut Point3, usize) -> i32>,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
    turn: Option<Mutex<()>>,
}

// The host has been told that any thread may call.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

impl Callbacks {
    fn ask(&self, call: impl FnOnce() -> i32) -> usize {
        let answer = {
            let _turn = self.turn.as_ref().map(|turn| turn.lock().unwrap_or_else(PoisonError::into_inner));
            call()
        };
        answer.try_into().unwrap_or_else(|_| {
            std::panic::resume_unwind(Box::new(format!("the ground gave up, with {answer}")))
        })
    }
}

impl ninegrid::Ground for Callbacks {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, [x, y]: [f32; 2], near: f32) -> Option<f32> {
        let mut height = f32::NAN;
        (self.ask(|| unsafe { (self.height)(self.context, Point { x, y }, near, &mut height) }) > 0)
            .then_some(height)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.ask(|| unsafe { (self.is_clear)(self.context, from.into(), to.into()) }) > 0
    }

    fn route(&self, asked: &ninegrid::RouteQuery) -> Option<Vec<[f32; 3]>> {
        let route = self.route?;
        let mut corners = vec![[0.0; 3]; 64];
        for _ in 0..2 {
            let room = corners.len();
            let mut links = vec![false; room];
            let query = RouteQuery {
                from: asked.from.into(),
                to: asked.to.into(),
                reach: asked.reach,
                walls: asked.walls.as_ptr().cast(),
                wall_count: asked.walls.len(),
                wall_heights: asked.wall_heights.as_ptr().cast(),
                links: links.as_mut_ptr(),
            };
            let count =
                self.ask(|| unsafe { route(self.context, &query, corners.as_mut_ptr().cast(), room) });
            corners.resize(count, [0.0; 3]);
            if count <= room {
                for corner in (0..count).filter(|&corner| links[corner]) {
                    asked.link(corner);
                }
                return (count > 0).then_some(corners);
            }
        }
        None
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.route.is_none().then(Vec::new)
    }
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            unsafe { release(self.context) };
        }
    }
}

impl GroundHandle {
    fn around(ground: impl ninegrid::Ground + 'static) -> *mut Self {
        Box::into_raw(Box::new(Self(Arc::new(ground))))
    }

    pub(crate) unsafe fn shared(handle: *const Self) -> Result<Arc<dyn ninegrid::Ground>> {
        check_pointer("the ground", handle, 1).map(|()| Arc::clone(unsafe { &(*handle).0 }))
    }
}

/// Makes a ground of the host's own, which a save names by `fingerprint`: a hash of the level.
///
/// `height` writes that of the floor at a place and returns 1, or returns 0 if one cannot stand there. Of several floors
/// it takes the nearest to `around`. `is_clear` returns 1 if nothing is in the way of a line, and else 0. `route` writes
/// the corners after the start, as many as fit, and returns how many there are, or 0 for no route. The route may end as
/// near to the goal as a walker can get. With a null `route`, routes lead over the map's tiles.
///
/// The same question must get the same answer until ng_ground_changed(). A negative answer fails the engine. Any
/// thread may call them, one at a time unless `is_thread_safe`, and they must not call the library. `release` may be
/// null; it is called once the ground is freed and no map or engine has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ground_new(
    fingerprint: u64,
    context: *mut c_void,
    height: Option<
        unsafe extern "C" fn(context: *mut c_void, at: Point, around: f32, height: *mut f32) -> i32,
    >,
    is_clear: Option<unsafe extern "C" fn(context: *mut c_void, from: Point3, to: Point3) -> i32>,
    route: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            query: *const RouteQuery,
            corners: *mut Point3,
            capacity: usize,
        ) -> i32,
    >,
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    is_thread_safe: bool,
    ground: *mut *mut GroundHandle,
) -> Status {
    guard(|| {
        let (height, is_clear) =
            height.zip(is_clear).ok_or_else(|| bad_argument("height or is_clear", "is null"))?;
        let (ground, turn) = (unsafe { out("ground", ground) }?, (!is_thread_safe).then(Mutex::default));
        ground.write(GroundHandle::around(Callbacks {
            fingerprint,
            context,
            height,
            is_clear,
            route,
            release,
            turn,
        }));
        Ok(())
    })
}

/// Makes hills from `count` heights in rows of `columns`, from the low corner of the area to its high one, edges
/// included. They block sight, and slopes of over `max_slope` degrees bar walking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ground_from_heights(
    area: Area,
    heights: *const f32,
    count: usize,
    columns: usize,
    max_slope: f32,
    ground: *mut *mut GroundHandle,
) -> Status {
    guard(|| unsafe {
        let hills = Heights::new(area.into(), columns, array("heights", heights, count)?.into(), max_slope)?;
        out("ground", ground)?.write(GroundHandle::around(hills));
        Ok(())
    })
}

/// Lets go of a ground. The maps and engines that have it keep it. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ground_free(ground: *mut GroundHandle) -> Status {
    guard(|| match ground.is_null() {
        true => Ok(()),
        false => check_pointer("ground", ground, 1).map(|()| drop(unsafe { Box::from_raw(ground) })),
    })
}
