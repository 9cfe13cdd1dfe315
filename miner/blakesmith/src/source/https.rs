//! One JSON-RPC call to a node. dcrd closes the connection after each.

use std::{path::Path, time::Duration};

use anyhow::{Context, anyhow, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use blakesmith_stratum::Password;
use http_body_util::{BodyExt, Limited};
use hyper::{Request, StatusCode, body::Bytes, client::conn::http1, header};
use hyper_util::rt::TokioIo;

use super::{connect, tls::PinnedTls};
use crate::settings::Url;

/// dcrd holds a request for some seconds while it waits for votes on a new block.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 64 << 10;

pub struct Node {
    pub url: Url,
    authorization: Password,
    tls: PinnedTls,
}

impl Node {
    pub fn new(
        url: Url,
        user: &str,
        password: &Password,
        certificate: &Path,
    ) -> anyhow::Result<Self> {
        let login = BASE64_STANDARD.encode(format!("{user}:{}", password.expose()));
        let tls = PinnedTls::new(&url.host, certificate)?;
        Ok(Self { url, authorization: format!("Basic {login}").into(), tls })
    }

    pub async fn call(&self, body: String) -> anyhow::Result<Bytes> {
        let reply = tokio::time::timeout(CALL_TIMEOUT, self.post(body)).await;
        reply.map_err(|_| anyhow!("the node did not answer in {CALL_TIMEOUT:?}"))?
    }

    async fn post(&self, body: String) -> anyhow::Result<Bytes> {
        let request = Request::post("/")
            .header(header::HOST, self.url.authority())
            .header(header::AUTHORIZATION, self.authorization.expose())
            .header(header::CONTENT_TYPE, "application/json")
            .body(body)?;
        let stream = self.tls.secure(connect(&self.url).await?).await?;
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        // In a set, so that the connection ends with this call even if that times out.
        let mut driver = tokio::task::JoinSet::new();
        driver.spawn(connection);
        let reply = sender.send_request(request).await.context("the node gave no reply")?;
        match reply.status() {
            StatusCode::OK => {}
            StatusCode::UNAUTHORIZED => {
                bail!("the node refused the login; -u and -p must be its rpcuser and rpcpass")
            }
            status => bail!("the node answered HTTP {status}"),
        }
        let body = Limited::new(reply.into_body(), MAX_REPLY_BYTES).collect().await;
        Ok(body.map_err(|error| anyhow!("the node's reply cannot be read: {error}"))?.to_bytes())
    }
}
