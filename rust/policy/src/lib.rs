//! Schemas, the policy language, and its compilers to circuits and access trees.
