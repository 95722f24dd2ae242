// SPDX-License-Identifier: Apache-2.0

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;
import org.apache.curator.framework.recipes.leader.Participant;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreMutex;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.framework.recipes.locks.Revoker;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.recipes.lock.WriteLock;

/** Curator, and ZooKeeper's own lock recipe, behind the line protocol that driver.py describes. */
public final class CuratorPeer {
    private static final long FOREVER_MS = 3_600_000;
    private static final CuratorFramework client =
        CuratorFrameworkFactory.newClient(System.getenv("ZKLOCK_SERVERS"), new RetryNTimes(3, 100));

    private interface Recipe {
        boolean acquire(long timeoutMs) throws Exception;

        void release() throws Exception;

        default List<String> participants() throws Exception {
            throw new UnsupportedOperationException();
        }

        default String leader() throws Exception {
            throw new UnsupportedOperationException();
        }
    }

    private static class Mutex implements Recipe {
        InterProcessLock mutex;

        Mutex(InterProcessLock mutex) {
            this.mutex = mutex;
        }

        public boolean acquire(long timeoutMs) throws Exception {
            return mutex.acquire(timeoutMs, MILLISECONDS);
        }

        public void release() throws Exception {
            mutex.release();
        }

        public List<String> participants() throws Exception {
            return dataOf("", nodes());
        }

        private Collection<String> nodes() throws Exception {
            return ((InterProcessMutex) mutex).getParticipantNodes();
        }

        void revokeAll() throws Exception {
            for (String node : nodes()) {
                Revoker.attemptRevoke(client, node);
            }
        }
    }

    private static final class Writer extends Mutex {
        private final InterProcessReadWriteLock lock;

        Writer(InterProcessReadWriteLock lock) {
            super(lock.writeLock());
            this.lock = lock;
        }

        void downgrade() throws Exception {
            lock.readLock().acquire();
            lock.writeLock().release();
            mutex = lock.readLock();
        }
    }

    private static final class Semaphore implements Recipe {
        private final InterProcessSemaphoreV2 semaphore;
        private final String path;
        private final int weight;
        private Collection<Lease> leases;

        Semaphore(String path, byte[] id, int permits, int weight) {
            this.semaphore = new InterProcessSemaphoreV2(client, path, permits);
            this.path = path;
            this.weight = weight;
            semaphore.setNodeData(id);
        }

        public boolean acquire(long timeoutMs) throws Exception {
            leases = semaphore.acquire(weight, timeoutMs, MILLISECONDS);
            return leases != null;
        }

        public void release() {
            semaphore.returnAll(leases);
        }

        public List<String> participants() throws Exception {
            return dataOf(path + "/leases/", semaphore.getParticipantNodes());
        }
    }

    private static final class Latch implements Recipe {
        private LeaderLatch latch;
        private final String path;

        Latch(String path, String id) {
            this.latch = new LeaderLatch(client, path, id);
            this.path = path;
        }

        public boolean acquire(long timeoutMs) throws Exception {
            latch.start();
            return latch.await(timeoutMs, MILLISECONDS);
        }

        public void release() throws Exception {
            latch.close();
            latch = new LeaderLatch(client, path, latch.getId());
        }

        public List<String> participants() throws Exception {
            return idsOf(latch.getParticipants());
        }

        public String leader() throws Exception {
            return latch.getLeader().getId();
        }
    }

    private static final class Selector extends LeaderSelectorListenerAdapter implements Recipe {
        private final String path;
        private LeaderSelector selector;
        private volatile CountDownLatch elected;

        Selector(String path, String id) {
            this.path = path;
            prepare(id);
        }

        private void prepare(String id) {
            elected = new CountDownLatch(1);
            selector = new LeaderSelector(client, path, this);
            selector.setId(id);
        }

        /** Leads until close() interrupts it. */
        public void takeLeadership(CuratorFramework unused) throws InterruptedException {
            elected.countDown();
            Thread.sleep(FOREVER_MS);
        }

        public boolean acquire(long timeoutMs) throws Exception {
            selector.start();
            return elected.await(timeoutMs, MILLISECONDS);
        }

        public void release() {
            selector.close();
            prepare(selector.getId());
        }

        public List<String> participants() throws Exception {
            return idsOf(selector.getParticipants());
        }

        public String leader() throws Exception {
            return selector.getLeader().getId();
        }
    }

    private static final class ZooKeeperLock implements Recipe {
        private final String path;
        private WriteLock lock;

        ZooKeeperLock(String path) {
            this.path = path;
        }

        /** Polls, because WriteLock waits for ever if its predecessor goes before the watch. */
        public boolean acquire(long timeoutMs) throws Exception {
            lock = new WriteLock(client.getZookeeperClient().getZooKeeper(), path, null);
            while (!lock.lock()) {
                Thread.sleep(20);
            }
            return true;
        }

        /** Closes at once, because a late watch event would take the lock again. */
        public void release() {
            synchronized (lock) {
                lock.unlock();
                lock.close();
            }
        }
    }

    /** Has a thread of its own, because Curator's locks belong to the thread that took them. */
    private static final class Contender {
        final ExecutorService thread = Executors.newSingleThreadExecutor();
        private final String name;
        private Recipe recipe;

        Contender(String name) {
            this.name = name;
        }

        void serve(String[] request) {
            try {
                say(answer(request));
            } catch (Exception error) {
                say("error\t0\t" + error);
            }
        }

        private void say(String text) {
            System.out.println(name + "\t" + text.replace('\n', ' '));
        }

        private String answer(String[] request) throws Exception {
            switch (request[1]) {
                case "open" -> recipe = open(request[2], request[3], Integer.parseInt(request[4]),
                                             Integer.parseInt(request[5]));
                case "acquire" -> {
                    long timeoutMs = Long.parseLong(request[2]);
                    return recipe.acquire(timeoutMs < 0 ? FOREVER_MS : timeoutMs) ? "ok" : "busy";
                }
                case "release" -> recipe.release();
                case "downgrade" -> ((Writer) recipe).downgrade();
                case "revoke" -> ((Mutex) recipe).revokeAll();
                case "list" -> {
                    return "ok\t" + String.join("\t", recipe.participants());
                }
                case "leader" -> {
                    return "ok\t" + recipe.leader();
                }
                default -> throw new IllegalArgumentException(request[1]);
            }
            return "ok";
        }

        private Recipe open(String kind, String path, int permits, int weight) {
            byte[] id = name.getBytes(UTF_8);
            return switch (kind) {
                case "mutex" -> new Mutex(new InterProcessMutex(client, path) {
                    @Override
                    protected byte[] getLockNodeBytes() {
                        return id;
                    }
                });
                case "revocable" -> {
                    InterProcessMutex mutex = new InterProcessMutex(client, path);
                    mutex.makeRevocable(unused -> say("event\trevoked"));
                    yield new Mutex(mutex);
                }
                case "read" ->
                    new Mutex(new InterProcessReadWriteLock(client, path, id).readLock());
                case "write" -> new Writer(new InterProcessReadWriteLock(client, path, id));
                case "semaphore" -> new Semaphore(path, id, permits, weight);
                case "semaphore-mutex" -> new Mutex(new InterProcessSemaphoreMutex(client, path));
                case "latch" -> new Latch(path, name);
                case "selector" -> new Selector(path, name);
                case "zookeeper-lock" -> new ZooKeeperLock(path);
                default -> throw new IllegalArgumentException(kind);
            };
        }
    }

    private static List<String> dataOf(String prefix, Collection<String> nodes) throws Exception {
        List<String> data = new ArrayList<>();
        for (String node : nodes) {
            data.add(new String(client.getData().forPath(prefix + node), UTF_8));
        }
        return data;
    }

    private static List<String> idsOf(Collection<Participant> participants) {
        return participants.stream().map(Participant::getId).toList();
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, Contender> contenders = new HashMap<>();
        client.start();
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> {
            String[] request = line.split("\t");
            Contender contender = contenders.computeIfAbsent(request[0], Contender::new);
            contender.thread.execute(() -> contender.serve(request));
        });
        client.close();
        System.exit(0);
    }
}
