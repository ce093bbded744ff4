//! Privacy-free half-gates garbling.
