mod dialects;
mod faults;
mod getwork;
mod methods;
mod properties;
mod recordings;
mod rig;
