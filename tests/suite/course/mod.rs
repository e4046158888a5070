//! Tests of the course format.
