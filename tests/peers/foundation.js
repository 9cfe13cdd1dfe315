// usage: node foundation.js INSTALL_DIRECTORY SETTINGS_JSON
// Runs the pool on loopback, and prints its verdict on each share.
'use strict';

const { hash } = require('node:crypto');
const Module = require('node:module');
const { Server } = require('node:net');
const path = require('node:path');

const [installDirectory, settings] = process.argv.slice(2);
const installed = Module.createRequire(path.join(installDirectory, 'package.json'));

// Install scripts are off, so its two native addons are not built. JavaScript takes their place.
function substitute(name, exports) {
  const id = installed.resolve(name);
  require.cache[id] = Object.assign(new Module(id), { exports, loaded: true });
}

class Unsigned {
  constructor(hex) {
    this.value = BigInt(`0x${hex}`);
  }
  ge(other) {
    return this.value >= other.value;
  }
  toNumber() {
    return Number(this.value);
  }
}

const fromHex = (hex) => new Unsigned(hex);
const fromBuffer = (bytes, { endian }) =>
  fromHex(Buffer.from(endian === 'little' ? bytes.toReversed() : bytes).toString('hex'));
substitute('bignum', Object.assign(fromHex, { fromBuffer }));

const BYTE_ARRAY = 1;
const x11 = installed('@dashevo/x11-hash-js');
substitute('foundation-multi-hashing', {
  x11: (header) => Buffer.from(x11.digest(Array.from(header), BYTE_ARRAY, BYTE_ARRAY)),
  sha256d: (bytes) => hash('sha256', hash('sha256', bytes, 'buffer'), 'buffer'),
});

// It has no setting for the address, and would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function onLoopback(port, ready) {
  return listen.call(this, { host: '127.0.0.1', port }, ready);
};

const admitEveryone = (...login) => login.at(-1)({ authorized: true, error: null });
const Pool = installed('foundation-stratum/scripts/main/pool');
const pool = new Pool(JSON.parse(settings), {}, admitEveryone, () => {});
pool.on('log', (level, text) => console.error(`${level}: ${text}`));
pool.on('share', (share, verdict) => console.log(`share: ${share.error ?? verdict}`));
pool.on('started', () => console.log('started'));
pool.setupPool();
