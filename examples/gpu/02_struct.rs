//! One definition of a struct serves host and device. If their layouts differed, the build would fail.

use warpix_kernel::prelude::*;

/// Mixed integers and doubles. Take `_pad` away, and the compiler says where the gap is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Portable)]
#[repr(C)]
pub struct Account {
    /// How many times interest was paid.
    pub payments: i32,
    /// Puts the next field at a multiple of 8 bytes on every target.
    pub _pad: u32,
    /// The money in it.
    pub balance: f64,
    /// The account's number.
    pub number: u64,
}

/// A struct can also be an argument.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Terms {
    /// The share of the balance that is paid.
    pub rate: f64,
    /// Smaller balances earn nothing.
    pub minimum: f64,
}

/// Pays interest. A kernel may read what it writes, as long as no other item uses that element.
#[kernel]
pub fn pay_interest(i: Index, terms: Terms, accounts: Out<Account>) {
    let mut account = accounts.get(i);
    if account.balance >= terms.minimum {
        account.balance = account.balance.fma(terms.rate, account.balance);
        account.payments += 1;
    }
    accounts.set(i, account);
}
