"""The Python snapshot that the page stores in the browser's CacheStorage."""

from polling import wait_until

SNAPSHOT_PARTS = ("wasm", "script", "stdlib", "lab", "memory", "references")
# The name of the cache that has every part, none of which a test has marked as corrupt.
FIND_SNAPSHOT_CACHE = """async (parts) => {
    for (const cacheName of await caches.keys()) {
        const responses = await Promise.all(
            parts.map((part) => caches.match(`/${part}`, { cacheName })));
        if (responses.every((each) => each && !each.headers.has("Corrupt"))) return cacheName;
    }
}"""


def find_snapshot_cache(page):
    """Return the name of the complete snapshot cache of `page`'s origin, or None."""
    return page.evaluate(FIND_SNAPSHOT_CACHE, SNAPSHOT_PARTS)


def wait_for_snapshot(page):
    """Return the name of the snapshot cache of `page`'s origin, once it is complete."""
    return wait_until(lambda: find_snapshot_cache(page), lambda: "the snapshot to be stored")
