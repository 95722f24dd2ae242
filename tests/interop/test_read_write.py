"""Read-write locks, and our downgrade beside peers that know nothing of it."""

from dataclasses import replace

from case import Case
from driver import curator, go, kazoo, ours


class Downgrade:
    """For any peer that has a writer."""

    def setUp(self):
        super().setUp()
        self.our_reader = ours("read", self.dialect)
        self.our_writer = ours("write", self.dialect)

    def test_their_writer_waits_for_all_our_readers(self):
        first, second = self.holder(self.our_reader), self.holder(self.our_reader)
        writer = self.waiter(self.their_writer)
        second.release()
        self.assert_waiting(writer)
        self.drain(first, writer)

    def test_our_readers_wait_for_their_writer(self):
        writer = self.holder(self.their_writer)
        readers = [self.waiter(self.our_reader), self.waiter(self.our_reader)]
        self.hand_over(writer, *readers)
        self.finish(*readers)

    def test_our_reader_waits_for_no_later_writer(self):
        self.drain(
            self.holder(self.their_writer),
            self.waiter(self.our_reader),
            self.waiter(self.their_writer),
            self.waiter(self.our_reader),
        )

    def test_our_downgrade_keeps_their_writer_out(self):
        holder = self.holder(self.our_writer)
        writer = self.waiter(self.their_writer)
        write_node = min(self.nodes().items(), key=lambda item: item[1].czxid)[0]
        holder.downgrade()
        self.wait_until(lambda: write_node not in self.nodes(), "the write node is gone")
        self.assert_waiting(writer)
        self.drain(holder, writer)

    def test_shared_counter(self):
        downgrading = replace(self.our_writer, session=1)
        self.contend(
            self.our_reader,
            self.our_writer,
            downgrading,
            self.their_writer,
            *self.others,
            downgrading=[downgrading],
        )


class Sharing(Downgrade):
    """For peers that have readers too."""

    def test_readers_share(self):
        self.finish(
            self.holder(self.our_reader),
            self.holder(self.their_reader),
            self.holder(self.our_reader),
        )

    def test_our_writer_waits_for_their_reader(self):
        self.drain(self.holder(self.their_reader), self.waiter(self.our_writer))

    def test_their_reader_waits_for_our_writer(self):
        self.drain(self.holder(self.our_writer), self.waiter(self.their_reader))

    def test_our_downgrade_admits_their_reader(self):
        holder = self.holder(self.our_writer)
        reader = self.waiter(self.their_reader)
        holder.downgrade()
        self.assertTrue(reader.finish_acquire())
        self.finish(holder, reader)

    def test_each_lists_the_other(self):
        readers = [self.holder(self.their_reader), self.holder(self.our_reader)]
        writer = self.waiter(self.their_writer)
        self.assertEqual(
            [(entry.role, entry.mode, entry.id) for entry in readers[1].entries()],
            [
                ("holder", "shared", readers[0].name),
                ("holder", "shared", readers[1].name),
                ("waiter", "exclusive", writer.name),
            ],
        )
        self.assertIn(f"label={readers[1].name}", readers[0].call("list")[1])
        readers[0].release()
        self.drain(readers[1], writer)


class CuratorReadWriteLock(Sharing, Case):
    dialect = ""
    their_reader = curator("read")
    their_writer = curator("write")
    others = (their_reader, their_reader)


class KazooReadWriteLock(Sharing, Case):
    dialect = "kazoo"
    their_reader = kazoo("read")
    their_writer = kazoo("write")
    others = (their_writer,)

    def test_shared_counter_with_their_readers(self):
        # Before 2.9, a ReadLock deadlocks with a later writer until its timeout ends.
        readers = [self.their_reader]
        self.contend(self.our_writer, self.our_reader, *readers, impatient=readers)


class CuratorMutexAsWriter(Downgrade, Case):
    dialect = "curator"
    their_writer = curator("mutex")
    others = (go("mutex"),)
