mod dialects;
mod faults;
mod getwork;
mod recordings;
mod rig;
