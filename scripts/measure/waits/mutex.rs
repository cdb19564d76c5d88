// Four threads compute inside one Mutex.
use std::hint::black_box;
use std::sync::Mutex;
use std::time::{Duration, Instant};

static TOTAL: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn add_to_total() {
    let mut total = TOTAL.lock().unwrap();
    for i in 0..50_000 {
        *total = black_box(total.wrapping_add(i));
    }
}

fn main() {
    let end = Instant::now() + Duration::from_secs(2);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while Instant::now() < end {
                    add_to_total();
                }
            });
        }
    });
}
