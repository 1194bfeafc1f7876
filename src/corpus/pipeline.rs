//! Working through a corpus on several threads, in order and in bounded memory.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use super::{Corpus, Error, Line};

const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 128 << 10;
/// Batches that may be finished while an earlier, slow one is not.
const BATCHES_AHEAD: usize = 32;
/// What a hook's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

type Results<T> = Result<Vec<T>, Error>;

/// The lines still to do, and the queue that fixes the order of their results.
struct Source<T> {
    corpus: Corpus,
    queue: SyncSender<Receiver<Results<T>>>,
}

impl<T> Source<T> {
    /// The next batch, and where its results go. `None` when the corpus or the consumer is done.
    fn take(&mut self) -> Option<(Results<Line>, SyncSender<Results<T>>)> {
        let batch = self.read_batch().transpose()?;
        let (sender, receiver) = mpsc::sync_channel(1);
        self.queue.send(receiver).ok()?;
        Some((batch, sender))
    }

    fn read_batch(&mut self) -> Result<Option<Vec<Line>>, Error> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH_LINES && bytes < BATCH_BYTES {
            let Some(line) = self.corpus.next_line()? else { break };
            bytes += line.size();
            batch.push(line);
        }
        Ok((!batch.is_empty()).then_some(batch))
    }
}

/// Gives each line to one of `jobs` workers, and each result to `consume`, in the lines' order.
/// A worker is made on its own thread, so it need not be `Sync` or even `Send`.
pub fn run<T: Send, Worker: FnMut(Line) -> T, E: From<Error>>(
    corpus: Corpus,
    jobs: NonZero<usize>,
    new_worker: impl Fn() -> Worker + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let (queue, batches) = mpsc::sync_channel(jobs.get() + BATCHES_AHEAD);
    // Workers share the source, so the queue closes when the last of them ends.
    let source = std::sync::Arc::new(Mutex::new(Source { corpus, queue }));
    let new_worker = &new_worker;
    thread::scope(move |scope| {
        for source in std::iter::repeat_n(source, jobs.get()) {
            let work = move || {
                let mut worker = new_worker();
                while let Some((lines, results)) = source.lock().ok().and_then(|mut s| s.take()) {
                    let done = lines.map(|lines| lines.into_iter().map(&mut worker).collect());
                    if results.send(done).is_err() {
                        break;
                    }
                }
            };
            (thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work))
                .map_err(Error::at("a worker thread".as_ref()))?;
        }
        for results in batches.into_iter().flatten() {
            results?.into_iter().try_for_each(&mut consume)?;
        }
        Ok(())
    })
}
