//! How much memory there is to spare.

/// 80% of what the machine, or the container if it has less, has free; or half of a limit on the address space.
pub fn default_memory() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    // A container's file cache counts as used but gives way, so only resident memory is taken off.
    let container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let free = container.into_iter().chain([system.available_memory()]).map(|free| free / 5 * 4);
    // Code, stacks and the allocator's reserves take address space too.
    let limit = free.chain(address_space().map(|space| space / 2)).filter(|&limit| limit > 0).min();
    limit.map_or(usize::MAX, |limit| usize::try_from(limit).unwrap_or(usize::MAX))
}

/// The limit that `ulimit -v` sets, as job schedulers often do.
pub fn address_space() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}
