// The service worker, which keeps the whole site so that it opens with no network.

declare const SITE: { version: string; files: string[] };

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

// Other sites may share the host.
const family = `relish ${worker.registration.scope} `;
const cacheName = family + SITE.version;

worker.addEventListener("install", (event) => {
  const requests = ["./", ...SITE.files].map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests)));
});

// A new version waits until the old one's tabs have closed, so none of them loses its files.
worker.addEventListener("activate", (event) => {
  const isOld = (name: string): boolean => name.startsWith(family) && name !== cacheName;
  const cleared = caches.keys().then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name))));
  event.waitUntil(cleared.then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const kept = caches.match(event.request, { cacheName, ignoreSearch: true, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
