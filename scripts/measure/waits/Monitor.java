// Four threads compute inside one monitor, beside a pool that has nothing to do.
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

public class Monitor {
    static long total;

    static synchronized void add() {
        for (int i = 0; i < 100_000; i++) total = total * 31 + i;
    }

    public static void main(String[] arguments) throws InterruptedException {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(8);
        pool.prestartAllCoreThreads();
        long end = System.nanoTime() + 2_000_000_000L;
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                while (System.nanoTime() < end) add();
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        pool.shutdown();
    }
}
