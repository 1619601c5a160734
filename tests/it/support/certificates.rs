//! A private authority, and a certificate from it for this machine.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use super::Project;

/// Writes `authority.pem`, and `chain.pem` and `key.pem` for `127.0.0.1`. Each call makes a new authority.
pub fn write_certificates(project: &Project) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "A private authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();

    project.write("authority.pem", authority.pem());
    project.write("chain.pem", certificate.pem());
    project.write("key.pem", key.serialize_pem());
}
