//! TLS to a server that must show exactly the certificate that the user named.
//!
//! dcrd signs its own certificate and flags it as an authority's, which path validation refuses in
//! a server. Comparing bytes is stricter anyway, and works under any name that reaches the node.

use std::{path::Path, sync::Arc};

use anyhow::{Context, anyhow};
use p521::ecdsa::{Signature, VerifyingKey, signature::Verifier};
use tokio::net::TcpStream;
use tokio_rustls::{
    TlsConnector,
    client::TlsStream,
    rustls::{
        CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
        client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        crypto::{self, WebPkiSupportedAlgorithms},
        pki_types::{
            AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName,
            SignatureVerificationAlgorithm, UnixTime, alg_id, pem::PemObject,
        },
    },
};

use crate::settings::read_small_file;

const NOT_PINNED: Error =
    Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure);

pub struct PinnedTls {
    connector: TlsConnector,
    name: ServerName<'static>,
}

impl PinnedTls {
    pub fn new(host: &str, path: &Path) -> anyhow::Result<Self> {
        let certificate = read_small_file(path)
            .and_then(|pem| {
                CertificateDer::from_pem_slice(&pem).context("it holds none in PEM form")
            })
            .with_context(|| format!("cannot use the certificate {path:?}"))?;
        let provider = provider();
        let pin = Pin { certificate, algorithms: provider.signature_verification_algorithms };
        let config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(pin))
            .with_no_client_auth();
        let name = host.to_owned().try_into().with_context(|| format!("bad host {host:?}"))?;
        Ok(Self { connector: Arc::new(config).into(), name })
    }

    pub async fn secure(&self, stream: TcpStream) -> anyhow::Result<TlsStream<TcpStream>> {
        self.connector.connect(self.name.clone(), stream).await.map_err(|error| {
            if error.get_ref().and_then(|cause| cause.downcast_ref()) == Some(&NOT_PINNED) {
                anyhow!("the node's certificate is not the one given with --tls-cert")
            } else {
                anyhow!("the TLS handshake failed: {error}")
            }
        })
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
fn provider() -> crypto::CryptoProvider {
    crypto::ring::default_provider()
}

#[derive(Debug)]
struct Pin {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Pin {
    fn algorithms_for(&self, signed: &DigitallySignedStruct) -> &WebPkiSupportedAlgorithms {
        static ONLY_P521: WebPkiSupportedAlgorithms =
            WebPkiSupportedAlgorithms { all: &[&P521], mapping: &[(P521::SCHEME, &[&P521])] };
        if signed.scheme == P521::SCHEME { &ONLY_P521 } else { &self.algorithms }
    }
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        (*certificate == self.certificate).then(ServerCertVerified::assertion).ok_or(NOT_PINNED)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signed, self.algorithms_for(signed))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signed, self.algorithms_for(signed))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        [self.algorithms.supported_schemes(), vec![P521::SCHEME]].concat()
    }
}

/// The curve of certificates from older dcrd releases, which `ring` does not have.
#[derive(Debug)]
struct P521;

impl P521 {
    const SCHEME: SignatureScheme = SignatureScheme::ECDSA_NISTP521_SHA512;
}

impl SignatureVerificationAlgorithm for P521 {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        der: &[u8],
    ) -> Result<(), InvalidSignature> {
        VerifyingKey::from_sec1_bytes(key)
            .and_then(|key| key.verify(message, &Signature::from_der(der)?))
            .map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_P521
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_SHA512
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pinned_certificate_is_trusted() {
        let algorithms = provider().signature_verification_algorithms;
        let pin = Pin { certificate: vec![1, 2].into(), algorithms };
        let name = ServerName::try_from("localhost").unwrap();
        let verify = |shown: Vec<u8>| {
            // The pinned one among the intermediates proves nothing.
            let chain = [pin.certificate.clone()];
            pin.verify_server_cert(&shown.into(), &chain, &name, &[], UnixTime::now()).err()
        };
        assert_eq!((verify(vec![1, 2]), verify(vec![1, 3])), (None, Some(NOT_PINNED)));
    }

    /// Signed with OpenSSL.
    #[test]
    fn p521_accepts_a_true_signature_and_no_other() {
        let [key, signature] = [
            "04011119c3af12c5035ba2bcaaa45fc4c571026d494a1f2249d6a0537b4519b357323c1291da577d2d74\
             dbab3cc9cfb2f227d1b70583ac69d8444f51df4bc5f3a4a3c5016e3ce63c4f9456ba0745fb72fb311bbb\
             79ca48185cb2c97d50493e0cbdf81cc010047f4822a7cdc5f78e8a352897b751ed133abc53c2024580e9\
             2a61e45a758e94",
            "308187024201aca52599162ebd647859bcc182a6f4b4b0741bc01e3c669b93d2874bc22a121e3717c7c8\
             f697580648c56daaed16b9f050be2f1363d22e56ea80beb93d4cea141802410bfbb6da59c60e50291036\
             d935ef9331a4a6a30043e4420446cbb63a110f8c63d8a08a8ebe96a47ad9e695f610f1f34763f5dafeb5\
             2a9cd123135604e466765296",
        ]
        .map(|text| hex::decode(text).unwrap());
        assert!(P521.verify_signature(&key, b"blakesmith", &signature).is_ok());
        assert!(P521.verify_signature(&key, b"blacksmith", &signature).is_err());
    }
}
