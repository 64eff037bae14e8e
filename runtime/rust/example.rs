//! Plays a clip on one rig, and prints where each of its nodes is.
//!
//!     example FILE RIG CLIP SECONDS

mod southpaw;

use southpaw::*;
use std::ffi::{CStr, CString};
use std::{env, error::Error, fs, mem, ptr, slice};

/// Returns at least `size` bytes at a multiple of 8, as the library needs.
fn aligned(size: usize) -> Vec<u64> {
    vec![0; size / 8 + 1]
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (path, rig_name, clip_name, seconds) = match arguments.as_slice() {
        [path, rig, clip, seconds] => (path, rig.as_str(), clip.as_str(), seconds.parse()?),
        _ => return Err("Usage: example FILE RIG CLIP SECONDS".into()),
    };
    let file = fs::read(path)?;
    let mut bytes = aligned(file.len());

    // The bytes, the scene and each block of memory must outlive all that points into them.
    unsafe {
        ptr::copy_nonoverlapping(file.as_ptr(), bytes.as_mut_ptr().cast(), file.len());
        let mut scene: paw_scene = mem::zeroed();
        let result = paw_open(&mut scene, bytes.as_ptr().cast(), file.len());
        if result != PAW_OK {
            return Err(CStr::from_ptr(paw_result_text(result)).to_str()?.into());
        }
        let top = paw_find_node(&scene, CString::new(rig_name)?.as_ptr());
        let clip = paw_find_clip(&scene, CString::new(clip_name)?.as_ptr());
        if top.is_null() || clip.is_null() {
            return Err("The file has no such rig or clip.".into());
        }

        let mut rig_memory = aligned(paw_rig_size(&scene, top));
        let rig = paw_rig_init(rig_memory.as_mut_ptr().cast(), &scene, top);
        let mut clip_memory = aligned(paw_rig_clip_size(rig, &scene, clip, ptr::null()));
        let prepared =
            paw_rig_clip_init(clip_memory.as_mut_ptr().cast(), rig, &scene, clip, ptr::null());
        let mut pose_memory = aligned(paw_rig_pose_size(rig));
        let pose = paw_rig_pose_init(pose_memory.as_mut_ptr().cast(), rig);
        paw_rig_sample(pose, prepared, seconds);
        paw_rig_world_matrices(pose, ptr::null());

        for slot in 0..paw_rig_node_count(rig) {
            let node = paw_rig_node(rig, slot);
            let name = CStr::from_ptr(paw_text(&scene, (*node).name)).to_string_lossy();
            let world = slice::from_raw_parts(paw_rig_world(pose, node), 16);
            println!("{}: {} {} {}", name, world[12], world[13], world[14]);
        }
    }
    Ok(())
}
