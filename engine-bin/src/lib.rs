pub mod dice;
pub mod output;
pub mod stress;
