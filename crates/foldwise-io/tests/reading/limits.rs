//! Archives and the limits on a table.

use foldwise_io::read::Options;

use crate::harness::*;

const TABLE: &str = "id,x\na,1\nb,2\n";

fn within(max_memory: usize) -> Options {
    Options { max_memory, ..plain() }
}

#[test]
fn an_archive_is_read_whole_or_refused() {
    for archive in [gzip(TABLE.as_bytes()), zstd::encode_all(TABLE.as_bytes(), 1).unwrap()] {
        assert_eq!(csv(&attempt(&archive, &plain()).unwrap()), TABLE);
        for length in 4..archive.len() {
            assert_refused(attempt(&archive[..length], &plain()), &["cut short"]);
        }
    }
}

#[test]
fn an_archive_is_measured_before_it_is_kept() {
    let padded = format!("{TABLE}{}\n", " ".repeat(300_000));
    for archive in [gzip(padded.as_bytes()), zstd::encode_all(padded.as_bytes(), 1).unwrap()] {
        assert_eq!(csv(&attempt(&archive, &within(400_000)).unwrap()), TABLE);
        assert_refused(attempt(archive.repeat(1_000), &within(400_000)), &["memory limit of 400.0 kB"]);
    }
}

#[test]
fn declared_sizes_are_checked_before_the_cells_are_read() {
    for content in
        ["#1.2\n1000000\t1000000\n", "%%MatrixMarket matrix coordinate real general\n1000000 1000000 0\n"]
    {
        assert_refused(attempt(content, &plain()), &["8.0 TB", "memory limit", "`max-memory`"]);
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let tall = format!("a,b,c,d\n{}", "1,2,3,4\n".repeat(10_000));
    assert_refused(attempt(&tall, &within(100_000)), &["memory limit"]);
    assert_refused(attempt(format!("{}\n1\n", "a,".repeat(5_000_000)), &plain()), &["5,000,000 columns"]);
    assert_refused(
        attempt(format!("x,{}\n1,2\n", "a".repeat(2 << 20)), &plain()),
        &["line 1, column 2", "1 MiB"],
    );
}
