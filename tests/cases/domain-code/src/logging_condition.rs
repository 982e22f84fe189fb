pub fn respond(status: std::process::ExitStatus, code: u16) -> u16 {
    if status.success() {
        libraries::info!("done");
    }
    if code >= 500 {
        libraries::info!("failed");
    }
    code
}
