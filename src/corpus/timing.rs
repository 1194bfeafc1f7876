//! A distribution of times, in constant memory.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::{Serialize, Serializer};

#[derive(Clone, Debug)]
pub struct Timing {
    nanoseconds: Histogram<u64>,
    sum: Duration,
    max: Duration,
}

/// The times above the previous bucket's limit, up to this one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bucket {
    #[serde(rename = "up_to_us", serialize_with = "microseconds")]
    pub limit: Duration,
    pub count: u64,
}

impl Bucket {
    /// 1, 2 and 5 times each power of ten, from a microsecond up.
    pub fn limits() -> impl Iterator<Item = Duration> {
        (0..10).flat_map(|power| [1, 2, 5].map(|n| Duration::from_micros(n * 10_u64.pow(power))))
    }
}

impl Default for Timing {
    fn default() -> Self {
        let nanoseconds = Histogram::new(3).expect("three digits is a valid precision");
        Self { nanoseconds, sum: Duration::ZERO, max: Duration::ZERO }
    }
}

impl Timing {
    pub fn add(&mut self, time: Duration) {
        // The histogram grows to fit any value below centuries.
        let _ = self.nanoseconds.record(time.as_nanos() as u64);
        self.sum += time;
        self.max = self.max.max(time);
    }

    pub fn mean(&self) -> Duration {
        self.sum.div_f64(self.nanoseconds.len().max(1) as f64)
    }

    pub fn percentile(&self, percent: f64) -> Duration {
        Duration::from_nanos(self.nanoseconds.value_at_percentile(percent)).min(self.max)
    }

    pub fn max(&self) -> Duration {
        self.max
    }

    /// On one thread.
    pub fn per_second(&self) -> f64 {
        self.nanoseconds.len() as f64 / self.sum.as_secs_f64().max(1e-9)
    }

    /// From the first bucket in use to the last.
    pub fn buckets(&self) -> Vec<Bucket> {
        let mut counted = 0;
        let buckets = Bucket::limits().map_while(|limit| {
            let within = self.nanoseconds.count_between(0, limit.as_nanos() as u64);
            let before = std::mem::replace(&mut counted, within);
            let bucket = Bucket { limit, count: counted - before };
            (before < self.nanoseconds.len()).then_some(bucket)
        });
        buckets.skip_while(|bucket| bucket.count == 0).collect()
    }
}

impl Serialize for Timing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({
            "mean_us": in_microseconds(self.mean()),
            "p50_us": in_microseconds(self.percentile(50.0)),
            "p99_us": in_microseconds(self.percentile(99.0)),
            "max_us": in_microseconds(self.max),
            "per_second": self.per_second().round(),
            "histogram": self.buckets(),
        })
        .serialize(serializer)
    }
}

fn in_microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

pub(super) fn microseconds<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(in_microseconds(*time))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(microseconds: impl IntoIterator<Item = u64>) -> Timing {
        let mut timing = Timing::default();
        microseconds.into_iter().for_each(|time| timing.add(Duration::from_micros(time)));
        timing
    }

    #[test]
    fn percentiles_are_right_to_three_digits() {
        let timing = timing(1..=1000);
        let shown = [50.0, 99.0, 100.0].map(|percent| timing.percentile(percent).as_micros());
        assert_eq!(shown, [500, 990, 1000]);
        assert_eq!(timing.mean().as_micros(), 500);
    }

    #[test]
    fn buckets_span_the_times_and_keep_gaps() {
        let buckets = timing([3, 4, 5, 30]).buckets();
        let buckets: Vec<_> = buckets.iter().map(|b| (b.limit.as_micros(), b.count)).collect();
        assert_eq!(buckets, [(5, 3), (10, 0), (20, 0), (50, 1)]);
        assert_eq!(Timing::default().buckets(), []);
    }
}
