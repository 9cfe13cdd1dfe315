//! Points the compiler and the linker at what the gateware generated for this SoC.

fn main() {
    let folder = std::env::var("BLAKESMITH_SOC")
        .expect("BLAKESMITH_SOC is set by `./dev gateware`, which is what builds this crate");
    println!("cargo::rerun-if-env-changed=BLAKESMITH_SOC");
    println!("cargo::rustc-env=SOC_RS={folder}/soc.rs");
    println!("cargo::rustc-link-arg=-T{folder}/memory.x");
    println!("cargo::rustc-link-arg=-Tlink.x");
}
