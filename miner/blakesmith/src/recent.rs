//! A table that keeps only its latest keys.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
};

pub struct Recent<K, V> {
    values: HashMap<K, V>,
    oldest_first: VecDeque<K>,
    limit: usize,
}

impl<K: Copy + Eq + Hash, V> Recent<K, V> {
    pub fn new(limit: usize) -> Self {
        Self { values: HashMap::new(), oldest_first: VecDeque::new(), limit }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.values.get(key)
    }

    /// Gives the value of the key that had to be forgotten to make room.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if self.values.insert(key, value).is_some() {
            return None;
        }
        let is_full = self.oldest_first.len() == self.limit;
        let oldest = self.oldest_first.pop_front_if(|_| is_full);
        self.oldest_first.push_back(key);
        self.values.remove(&oldest?)
    }
}
