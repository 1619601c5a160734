//! How QUIC and TLS are set up. A server is known by its bare key (RFC 7250), so it needs no certificate or name.

use std::sync::{Arc, OnceLock};

use quinn_proto::congestion::BbrConfig;
use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn_proto::{ClientConfig, EndpointConfig, ServerConfig, TransportConfig, VarInt};
use ring::signature::{Ed25519KeyPair, KeyPair};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring as provider, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};

use crate::platform::tls::crypto;
use crate::{PublicKey, Secret};

const PROTOCOL: &[u8] = b"tickstone";
/// Network play drops a silent peer far sooner. This leaves a player time to load a level without polling.
const IDLE_TIMEOUT_MILLISECONDS: u32 = 300_000;

/// What DER puts before the 32 bytes of an Ed25519 private and public key (RFC 8410).
const PRIVATE_KEY_PREFIX: [u8; 16] = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];
const PUBLIC_KEY_PREFIX: [u8; 12] = [48, 42, 48, 5, 6, 3, 43, 101, 112, 3, 33, 0];

impl Secret {
    /// What players see of a server that has this key.
    pub fn public_key(&self) -> PublicKey {
        let pair = Ed25519KeyPair::from_seed_unchecked(&self.0).expect("any 32 bytes are a seed");
        PublicKey(pair.public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes"))
    }
}

pub(super) fn endpoint() -> Arc<EndpointConfig> {
    let mut config = EndpointConfig::default();
    // The packets that share the port are told from QUIC's by this bit.
    config.grease_quic_bit(false);
    Arc::new(config)
}

/// `window` is how many bytes a peer may send ahead of their being read.
fn transport(window: u32) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(1))
        .stream_receive_window(VarInt::from_u32(window))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MILLISECONDS).into()))
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(64 << 10))
        // An unreliable message is of no use once it has waited, so only the newest few do.
        .datagram_send_buffer_size(1200)
        // The default takes every lost packet for congestion, and so starves a player on a lossy radio link.
        .congestion_controller_factory(Arc::new(BbrConfig::default()));
    Arc::new(config)
}

pub(super) fn server(key: &Secret) -> Arc<ServerConfig> {
    let private = PrivatePkcs8KeyDer::from([&PRIVATE_KEY_PREFIX[..], &key.0].concat());
    let signer = provider::sign::any_eddsa_type(&private).expect("any 32 bytes are a key");
    let public = CertificateDer::from([&PUBLIC_KEY_PREFIX[..], &key.public_key().0].concat());
    let resolver = AlwaysResolvesServerRawPublicKeys::new(Arc::new(CertifiedKey::new(vec![public], signer)));

    let mut tls = rustls::ServerConfig::builder_with_provider(crypto())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect("the provider has TLS 1.3")
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(resolver));
    tls.alpn_protocols = vec![PROTOCOL.to_vec()];
    tls.send_tls13_tickets = 0;

    let tls = QuicServerConfig::try_from(tls).expect("the provider has QUIC's cipher");
    let mut config = ServerConfig::with_crypto(Arc::new(tls));
    config.transport_config(transport(256 << 10));
    Arc::new(config)
}

pub(super) fn client(check: Arc<KeyCheck>) -> ClientConfig {
    let mut tls = rustls::ClientConfig::builder_with_provider(check.provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect("the provider has TLS 1.3")
        .dangerous()
        .with_custom_certificate_verifier(check)
        .with_no_client_auth();
    tls.alpn_protocols = vec![PROTOCOL.to_vec()];
    tls.enable_sni = false;

    let tls = QuicClientConfig::try_from(tls).expect("the provider has QUIC's cipher");
    let mut config = ClientConfig::new(Arc::new(tls));
    config.transport_config(transport(4 << 20));
    config
}

/// Accepts the pinned key, or any if there is none. Either way, TLS makes the server prove that it holds the key.
#[derive(Debug)]
pub(super) struct KeyCheck {
    provider: Arc<CryptoProvider>,
    pub(super) pin: Option<PublicKey>,
    /// The key that the server has shown.
    pub(super) shown: OnceLock<PublicKey>,
}

impl KeyCheck {
    pub(super) fn new(pin: Option<PublicKey>) -> Arc<Self> {
        Arc::new(Self { provider: crypto(), pin, shown: OnceLock::new() })
    }
}

impl ServerCertVerifier for KeyCheck {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let bytes = key.strip_prefix(&PUBLIC_KEY_PREFIX).and_then(|bytes| bytes.try_into().ok());
        let key = PublicKey(bytes.ok_or(CertificateError::BadEncoding)?);
        let _ = self.shown.set(key);
        if self.pin.is_some_and(|pin| pin != key) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        key: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = SubjectPublicKeyInfoDer::from(key.as_ref());
        verify_tls13_signature_with_raw_key(message, &key, signature, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
