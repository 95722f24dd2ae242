import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.LockSupport;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Runs jobs through Curator, as main.c does. One JVM serves them all, and so stays warm. */
public final class CuratorDriver {
    private interface Release {
        void run() throws Exception;
    }

    private interface Lock {
        Release acquire(boolean shared) throws Exception;
    }

    private record Entry(long granted, long released, long asked, long key, boolean shared) {}

    // Sessions are kept for later runs. Closing one sleeps for 100 ms, at times under a monitor
    // that every other client in the JVM needs in order to send a request.
    private static final Map<String, CuratorFramework> SESSIONS = new HashMap<>();

    private final Map<String, String> job = new HashMap<>();
    private final String recipe;
    private final String choice;
    private final int workerCount;
    private final int keys;
    private final int readPercent;
    private final long holdNs;
    private final long staggerNs;
    private final long durationNs;
    private final CyclicBarrier ready;
    private long startNs;

    private CuratorDriver(String line) {
        for (String word : line.trim().split("\\s+")) {
            String[] pair = word.split("=", 2);
            job.put(pair[0], pair[1]);
        }
        recipe = job.get("recipe");
        choice = job.get("choice");
        workerCount = count("sessions") * count("threads");
        keys = count("keys");
        readPercent = count("read_percent");
        holdNs = count("hold_us") * 1000L;
        staggerNs = count("stagger_us") * 1000L;
        durationNs = count("duration_us") * 1000L;
        ready = new CyclicBarrier(workerCount, () -> startNs = System.nanoTime());
    }

    private int count(String name) {
        return Integer.parseInt(job.get(name));
    }

    private String path(long key) {
        return job.get("root") + "/" + key;
    }

    private long nextKey(long key) {
        return (key + 1) % keys;
    }

    private static void sleepUntil(long ns) {
        while (System.nanoTime() < ns) {
            LockSupport.parkNanos(ns - System.nanoTime());
        }
    }

    private static Release take(InterProcessLock lock) throws Exception {
        lock.acquire();
        return lock::release;
    }

    private Lock newLock(CuratorFramework client, long key) {
        switch (recipe) {
        case "rwlock":
            var both = new InterProcessReadWriteLock(client, path(key));
            return shared -> take(shared ? both.readLock() : both.writeLock());
        case "semaphore":
            var semaphore = new InterProcessSemaphoreV2(client, path(key), count("permits"));
            return shared -> {
                Lease lease = semaphore.acquire();
                return lease::close;
            };
        case "lockset":
            long first = Math.min(key, nextKey(key));
            long second = Math.max(key, nextKey(key));
            var set = new InterProcessMultiLock(client, List.of(path(first), path(second)));
            return shared -> take(set);
        case "reentrant":
            var reentrant = new InterProcessMutex(client, path(key));
            return shared -> {
                Release outer = take(reentrant);
                take(reentrant).run();
                return outer;
            };
        default: // LeaderSelector is this mutex too, with a thread around it.
            var mutex = new InterProcessMutex(client, path(key));
            return shared -> take(mutex);
        }
    }

    /** Has lock objects of its own: threads that share one all wake at each release. */
    private final class Worker extends Thread {
        private final CuratorFramework client;
        private final int number;
        private final SplittableRandom random;
        private final Map<Long, Lock> locks = new HashMap<>();
        private final List<Entry> ledger = new ArrayList<>();

        Worker(CuratorFramework client, int number) {
            this.client = client;
            this.number = number;
            random = new SplittableRandom(number);
        }

        private long chooseKey(long cycle) {
            return switch (choice) {
                case "own" -> number;
                case "new" -> cycle * workerCount + number;
                case "hot" -> random.nextBoolean() ? 0 : random.nextInt(keys);
                default -> random.nextInt(keys);
            };
        }

        private Lock lockFor(long key) {
            if (choice.equals("new")) {
                return newLock(client, key);
            }
            return locks.computeIfAbsent(key, absent -> newLock(client, key));
        }

        private boolean cycle(long key, long endNs) throws Exception {
            boolean shared = random.nextInt(100) < readPercent;
            long asked = System.nanoTime();
            Release release = lockFor(key).acquire(shared);
            long granted = System.nanoTime();
            if (holdNs > 0 && granted < endNs) {
                sleepUntil(granted + holdNs);
            }
            long released = System.nanoTime();
            release.run();
            ledger.add(new Entry(granted, released, asked, key, shared));
            if (recipe.equals("lockset")) {
                ledger.add(new Entry(granted, released, asked, nextKey(key), shared));
            }
            return released < endNs;
        }

        @Override
        public void run() {
            try {
                ready.await();
                sleepUntil(startNs + number * staggerNs);
                long cycles = 0;
                while (cycle(chooseKey(cycles), startNs + durationNs)) {
                    cycles++;
                }
            } catch (Exception failure) {
                failure.printStackTrace();
                System.exit(1);
            }
        }
    }

    private static CuratorFramework connect(String server) throws InterruptedException {
        CuratorFramework client = CuratorFrameworkFactory.builder()
            .connectString(server)
            .sessionTimeoutMs(30000)
            .retryPolicy(new ExponentialBackoffRetry(100, 3))
            .ensembleTracker(false) // It would learn the servers' own addresses and skip the relay.
            .build();
        client.start();
        client.blockUntilConnected();
        return client;
    }

    private static CuratorFramework session(String server, int number) throws InterruptedException {
        String name = server + "#" + number;
        if (!SESSIONS.containsKey(name)) {
            SESSIONS.put(name, connect(server));
        }
        return SESSIONS.get(name);
    }

    private void run(PrintWriter out) throws InterruptedException {
        String[] servers = job.get("servers").split(",");
        List<CuratorFramework> clients = new ArrayList<>();
        List<Worker> workers = new ArrayList<>();
        for (int i = 0; i < count("sessions"); i++) {
            clients.add(session(servers[i % servers.length], i));
        }
        for (int i = 0; i < workerCount; i++) {
            workers.add(new Worker(clients.get(i % clients.size()), i));
        }
        workers.forEach(Thread::start);
        for (Worker worker : workers) {
            worker.join();
        }
        long finishNs = System.nanoTime();

        for (Worker worker : workers) {
            for (Entry entry : worker.ledger) {
                out.println(entry.granted + " " + entry.released + " " + entry.asked + " "
                    + entry.key + (entry.shared ? " 1 0" : " 0 0"));
            }
        }
        // Collect now, not during the next run.
        System.gc();
        out.println("end start_ns=" + startNs + " finish_ns=" + finishNs);
        out.flush();
    }

    public static void main(String[] arguments) throws Exception {
        var jobs = new BufferedReader(new InputStreamReader(System.in));
        var out = new PrintWriter(System.out);
        for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
            new CuratorDriver(line).run(out);
        }
    }
}
