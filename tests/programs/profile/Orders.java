/** Orders [MILLISECONDS]: spends its time in one method, under another. */
public final class Orders {
    private static long total;

    private static long checksum(long seed) {
        for (int i = 0; i < 100_000; i++) {
            seed = seed * 6364136223846793005L + i;
        }
        return seed;
    }

    private static void settle(long milliseconds) {
        for (long end = System.currentTimeMillis() + milliseconds; System.currentTimeMillis() < end; ) {
            total += checksum(total);
        }
    }

    public static void main(String[] arguments) {
        System.out.println("ready " + ProcessHandle.current().pid());
        settle(Long.parseLong(arguments[0]));
    }
}
