//! The host uses the very structs that the kernel does.

use warpix_example_kernels::accounts::{Account, Terms, pay_interest};
use warpix_runtime::{Items, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    let account = |number, balance, payments| Account {
        number,
        balance,
        payments,
        _pad: 0,
    };
    let mut accounts = stream.upload(&[account(1, 40.0, 0), account(u64::MAX, 800.0, 3)])?;
    let terms = Terms {
        rate: 0.125,
        minimum: 100.0,
    };
    stream.launch(
        Items::new(accounts.len()),
        pay_interest(terms, accounts.view_mut()),
    )?;

    let accounts = accounts.download()?;
    println!("{accounts:?}");
    assert_eq!(accounts, [account(1, 40.0, 0), account(u64::MAX, 900.0, 4)]);
    Ok(())
}
