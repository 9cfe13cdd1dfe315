fn main() -> std::process::ExitCode {
    blakesmith::main()
}
