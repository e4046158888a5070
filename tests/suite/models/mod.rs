//! Tests of the models format.
